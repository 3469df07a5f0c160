import type { Endpoint, Session } from "./endpoint.ts";

/** For a statement that may read a whole table, or wait for one that does. */
export const LONG_TIMEOUT = { timeoutMs: 30 * 60_000 };
/** A longer timer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Calls `expire` after `timeoutMs`, not counting time in the endpoint's queue. Returns a function that cancels it. */
export function setDeadline(
  endpoint: Endpoint,
  session: Session,
  timeoutMs: number,
  expire: () => void,
): () => void {
  const started = performance.now();
  let cleared = false;
  let timer = setTimeout(check, Math.min(timeoutMs, MAX_TIMER_MS));

  async function check(): Promise<void> {
    const waitedMs = performance.now() - started;
    const leftMs = timeoutMs - waitedMs + (await endpoint.queuedMs(waitedMs, session));
    // If this process was paused, the answer may have arrived already. Let it be read first.
    await new Promise(setImmediate);
    if (cleared) return;
    if (leftMs < 1) expire();
    else timer = setTimeout(check, Math.min(leftMs, MAX_TIMER_MS));
  }

  return () => {
    cleared = true;
    clearTimeout(timer);
  };
}
