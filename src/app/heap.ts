import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import { channelNamed } from "../domain/project/settings.ts";
import type { Config } from "../operations/context.ts";

/** Slightly less than 16 MiB, the size at which Node 20 stops growing the young generation. */
const YOUNG_GENERATION_LIMIT_BYTES = 15 * 2 ** 20;

let holders = 0;
let release: (() => void) | undefined;

/** For a process that is Ichido's own. */
export function tuneHeap(): void {
  keepHeapSmall();
  // V8 treats requests in flight as long-lived and allocates them in the old generation, which is costly to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives a minor collection, so helper threads cost more than they save.
  setFlagsFromString("--no-parallel-scavenge");
  // By default V8 optimises so much of the embedded ledger's WebAssembly that a short command takes twice as long.
  setFlagsFromString("--wasm-tiering-budget=100000000");
}

/** For the library: the host program gets V8's own rules back when no such work is left. */
export async function withSmallHeap<Result>(config: Config, work: () => Promise<Result>): Promise<Result> {
  if (holders++ === 0) release = keepHeapSmall();
  fitHeapTo(config);
  try {
    return await work();
  } finally {
    if (--holders === 0) release?.();
  }
}

function keepHeapSmall(): () => void {
  limitHeapGrowth(100);
  const stopLimiting = limitYoungGeneration();
  return () => {
    limitHeapGrowth(0);
    stopLimiting();
  };
}

/** Google's clients roughly double the live heap, and so do mails that wait. The allowed growth is then halved. */
export function fitHeapTo(config: Config): void {
  const { google, firestore, subscriptions, channels } = config;
  const sendsMail = Object.keys(channels).some((name) => channelNamed(config, name).type.address === "email");
  if (google || firestore || subscriptions.length > 0 || sendsMail) limitHeapGrowth(50);
}

/** On a machine with memory to spare, V8 lets the heap reach four times what is live before it collects. 0 lets it choose. */
function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/**
 * Node 24 lets the young generation grow to two spaces of 64 MiB. The maximum cannot be changed in a running
 * process, so this stops the growth, and allows it again after idle time has shrunk the space.
 */
function limitYoungGeneration(): () => void {
  let stopped = false;
  function stopGrowth(stop: boolean): void {
    if (stop !== stopped) setFlagsFromString(`--semi-space-growth-factor=${stop ? 1 : 2}`);
    stopped = stop;
  }
  const observer = new PerformanceObserver(() =>
    stopGrowth(
      getHeapSpaceStatistics().some(
        (space) =>
          space.space_name === "new_space" &&
          space.space_used_size + space.space_available_size > YOUNG_GENERATION_LIMIT_BYTES,
      ),
    ),
  );
  observer.observe({ type: "gc" });
  return () => {
    observer.disconnect();
    stopGrowth(false);
  };
}
