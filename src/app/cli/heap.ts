import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import type { Config } from "../../operations/context.ts";

/** Slightly less than 16 MiB, the size at which Node 20 stops growing the young generation. */
const YOUNG_GENERATION_LIMIT_BYTES = 15 * 2 ** 20;

/** Only the command line calls this. The library does not change the garbage collector of its host program. */
export function tuneHeap(): void {
  limitHeapGrowth(100);
  // V8 treats requests in flight as long-lived and allocates them in the old generation, which is costly to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives a minor collection, so helper threads cost more than they save.
  setFlagsFromString("--no-parallel-scavenge");
  limitYoungGeneration();
}

/** Google's clients roughly double the live heap, so the allowed growth is halved when they are used. */
export function fitHeapTo({ google, firestore, subscriptions }: Config): void {
  if (google || firestore || subscriptions.length > 0) limitHeapGrowth(50);
}

/** On a machine with memory to spare, V8 lets the heap reach four times what is live before it collects. */
function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/**
 * Node 24 lets the young generation grow to two spaces of 64 MiB. The maximum cannot be changed in a running
 * process, so this stops the growth, and allows it again after idle time has shrunk the space.
 */
function limitYoungGeneration(): void {
  let stopped = false;
  new PerformanceObserver(() => {
    const large = getHeapSpaceStatistics().some(
      (space) =>
        space.space_name === "new_space" &&
        space.space_used_size + space.space_available_size > YOUNG_GENERATION_LIMIT_BYTES,
    );
    if (large !== stopped) setFlagsFromString(`--semi-space-growth-factor=${large ? 1 : 2}`);
    stopped = large;
  }).observe({ type: "gc" });
}
