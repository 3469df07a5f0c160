import type { Random } from "../../support/clock.ts";

export interface RetryPolicy {
  /** The most attempts that a delivery gets on one channel. */
  readonly attempts: number;
  /** The wait after the given number of failures. Never shorter than what the provider asked for. */
  delayMs(failures: number, retryAfterMs?: number): number;
}

export interface Backoff {
  attempts: number;
  minBackoff: number;
  maxBackoff: number;
}

/** Doubles the wait each time. Jitter keeps deliveries that failed together from returning together. */
export function exponentialBackoff(
  { attempts, minBackoff, maxBackoff }: Backoff,
  random: Random,
): RetryPolicy {
  return {
    attempts,
    delayMs(failures, retryAfterMs = 0) {
      const ceiling = Math.min(minBackoff * 1.5 * 2 ** Math.max(failures - 1, 0), maxBackoff);
      const floor = Math.max(ceiling / 2, minBackoff);
      return Math.ceil(Math.max(floor + random() * (ceiling - floor), retryAfterMs));
    },
  };
}
