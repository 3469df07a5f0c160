import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import type { Config } from "../../operations/context.ts";

/** Just under the 16 MiB at which Node 20 stops by itself. */
const YOUNG_ENOUGH_BYTES = 15 * 2 ** 20;

/** For the command only: the library leaves its host's garbage collector alone. */
export function tuneHeap(): void {
  limitHeapGrowth(100);
  // V8 takes requests in flight for long-lived data and makes them in the old generation, which is dear to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives a minor collection, so helper threads cost more than they save.
  setFlagsFromString("--no-parallel-scavenge");
  limitYoungGeneration();
}

/** Google's clients about double what is live, and so what a percentage of growth allows. */
export function fitHeapTo({ google, firestore, subscriptions }: Config): void {
  if (google || firestore || subscriptions.length > 0) limitHeapGrowth(50);
}

/** On a machine with memory to spare, V8 lets the heap reach four times what is live before it collects. */
function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/**
 * Node 24 lets it grow to 64 MiB, twice over. Its maximum cannot be set once a process runs, but its growth can
 * be stopped, and allowed again after an idle spell has shrunk it.
 */
function limitYoungGeneration(): void {
  let stopped = false;
  new PerformanceObserver(() => {
    const large = getHeapSpaceStatistics().some(
      (space) =>
        space.space_name === "new_space" &&
        space.space_used_size + space.space_available_size > YOUNG_ENOUGH_BYTES,
    );
    if (large !== stopped) setFlagsFromString(`--semi-space-growth-factor=${large ? 1 : 2}`);
    stopped = large;
  }).observe({ type: "gc" });
}
