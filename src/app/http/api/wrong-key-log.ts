import type { Context } from "../../../operations/context.ts";

const WINDOW_MS = 10 * 60_000;

/**
 * Logs the 1st, 10th, 100th and so on of the wrong keys in each ten minutes. So the log shows how many there
 * are, and a caller cannot fill it.
 */
export function wrongKeyLog({ clock, logger }: Pick<Context, "clock" | "logger">): (route: string) => void {
  let window = { endsAt: Number.NEGATIVE_INFINITY, count: 0, logAt: 1 };
  return (route) => {
    const now = clock.elapsed();
    if (now >= window.endsAt) window = { endsAt: now + WINDOW_MS, count: 0, logAt: 1 };
    if (++window.count < window.logAt) return;
    window.logAt *= 10;
    logger.warn({ route, count: window.count }, "Requests came with a wrong API key");
  };
}
