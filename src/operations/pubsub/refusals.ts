import { createHash } from "node:crypto";
import { type Handler, type Message, shortName } from "../../adapters/pubsub/message.ts";
import { messageOf } from "../../support/errors.ts";
import { storable } from "../../support/text.ts";
import { throttle } from "../../support/throttle.ts";
import type { Context } from "../context.ts";

const WARN_EVERY_MS = 10_000;

/** A dead letter gets a new message id, so its reason is stored under a hash of its subscription and body. */
export function refusalKey(subscription: string, data: Buffer): string {
  return createHash("sha256")
    .update(`${shortName(subscription)}\n`)
    .update(data)
    .digest("hex");
}

/** Writes down why messages are refused, before they are nacked. */
export function recordingRefusals(
  { ledger, clock, logger }: Context,
  subscription: string,
  handle: Handler,
): Handler {
  const throttled = throttle(clock, WARN_EVERY_MS);
  function warn(fields: object, message: string): void {
    throttled(() => logger.warn({ subscription, ...fields }, message));
  }

  return async (messages) => {
    const outcomes = await handle(messages);
    const reasons = new Map<string, string>();
    for (const [index, outcome] of outcomes.entries()) {
      if (!("reason" in outcome)) continue;
      reasons.set(refusalKey(subscription, (messages[index] as Message).data), outcome.reason);
    }
    if (reasons.size === 0) return outcomes;
    const refusals = [...reasons].map(([key, reason]) => ({ key, reason: storable(reason) }));
    const fields = { messages: refusals.length, reason: refusals[0]?.reason };
    await ledger.chunks.recordRefusals(refusals, clock.now()).then(
      () => warn(fields, "Refused some messages, which Pub/Sub will retry and then dead-letter"),
      (error) =>
        warn({ ...fields, cause: messageOf(error) }, "Refused some messages, and could not record why"),
    );
    return outcomes;
  };
}
