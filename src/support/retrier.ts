import { type Clock, sleep } from "./clock.ts";
import { isUnavailable } from "./errors.ts";
import type { Logger } from "./logger.ts";
import { throttle } from "./throttle.ts";

/** Runs an action, and retries it while the ledger is unavailable. The action must be safe to repeat. */
export type Retrier = <Value>(attempt: () => Promise<Value>) => Promise<Value>;

export interface RetrierOptions {
  clock: Clock;
  logger: Logger;
  /** After this long, or once `signal` aborts, the failure is thrown. */
  limitMs: number;
  signal?: AbortSignal | undefined;
}

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 1000;
const WARN_EVERY_MS = 30_000;

export function createRetrier({ clock, logger, limitMs, signal }: RetrierOptions): Retrier {
  const throttled = throttle(clock, WARN_EVERY_MS);
  return async (attempt) => {
    const startedAt = clock.elapsed();
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (!isUnavailable(error) || signal?.aborted || clock.elapsed() - startedAt >= limitMs) throw error;
        // A single failure is normal: a connection closed, or another process took over the embedded ledger.
        if (waitMs > FIRST_WAIT_MS) {
          throttled(() => logger.warn({ cause: error.message }, "Waiting for the ledger to come back"));
        }
        await sleep(clock, waitMs, signal);
      }
    }
  };
}
