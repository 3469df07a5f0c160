import { setFlagsFromString } from "node:v8";
import type { Config } from "../config/config.ts";

/** For the command only: the library leaves its host's garbage collector alone. */
export function tuneHeap(): void {
  limitHeapGrowth(100);
  // V8 takes requests in flight for long-lived data and makes them in the old generation, which is dear to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little survives a minor collection, so helper threads cost more than they save.
  setFlagsFromString("--no-parallel-scavenge");
}

/** Google's clients about double what is live, and so what a percentage of growth allows. */
export function fitHeapTo({ google, firestore, subscriptions }: Config): void {
  if (google || firestore || subscriptions.length > 0) limitHeapGrowth(50);
}

/** On a machine with memory to spare, V8 lets the heap reach four times what is live before it collects. */
function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}
