import type { Context } from "../../operations/context.ts";
import { OVERRUN_MS } from "../../pipeline/deliver/watched-channel.ts";
import type { Worker } from "../../pipeline/deliver/worker.ts";
import { within } from "../../support/within.ts";

/** The requests and messages that a process has already taken. */
export interface Incoming {
  finish(): Promise<void>;
  /** Interrupts work that has no time limit and can be repeated, such as an upload. */
  interrupt(): void;
}

/** Time to record the last outcomes. */
const SETTLE_MS = 1000;

/**
 * Finishes the work that has come in, then drains the worker. Returns false if `drain` ran out.
 * A slow request cannot use up the time that a send may need: the worker stops early enough regardless.
 */
export async function drain(
  { config, clock }: Pick<Context, "config" | "clock">,
  incoming: Incoming,
  worker: Pick<Worker, "stop">,
): Promise<boolean> {
  const longestSendMs = Math.max(0, ...Object.values(config.channels).map(({ timeout }) => timeout));
  const headStartMs = config.drain - longestSendMs - OVERRUN_MS - SETTLE_MS;
  const finished = incoming.finish().finally(clock.after(config.drain / 2, incoming.interrupt));
  const stopped = within(clock, headStartMs, finished).then(() => worker.stop());
  const [, result] = (await within(clock, config.drain, Promise.all([finished, stopped]))) ?? [];
  return result?.drained ?? false;
}
