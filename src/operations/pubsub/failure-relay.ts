import { KINDS } from "../../adapters/pubsub/message.ts";
import { PUBLISH_TIMEOUT_MS } from "../../adapters/pubsub/publisher.ts";
import type { FailedDelivery } from "../../pipeline/ledger/chunk-store.ts";
import { sleep } from "../../support/clock.ts";
import { messageOf } from "../../support/errors.ts";
import type { GoogleContext } from "./google-context.ts";

const BATCH = 500;
const HOLD_MS = PUBLISH_TIMEOUT_MS + 10_000;
const POLL_MS = 2000;

/**
 * Empties the ledger's outbox of failed deliveries into the dead-letter topic. A failure is forgotten
 * only once it is published, so a crash can repeat one and cannot lose one. Returns how many went.
 */
export async function relayFailures(
  { config, ledger, clock, publisher }: GoogleContext,
  signal: AbortSignal,
): Promise<number> {
  const topic = config.google?.deadLetters.topic;
  let relayed = 0;
  while (topic && !signal.aborted) {
    const failures = await ledger.chunks.takeFailures(BATCH, clock.now(), clock.now() + HOLD_MS);
    if (failures.length === 0) break;
    await publisher.publish(topic, KINDS.failure, failures.map(letterOf));
    await ledger.chunks.forgetFailures(failures.map(({ id }) => id));
    relayed += failures.length;
  }
  return relayed;
}

/** Relays failures until stopped. They stay in the ledger, so an error here is logged and does not stop sending. */
export async function keepRelayingFailures(googleContext: GoogleContext, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    let waitMs = POLL_MS;
    try {
      await relayFailures(googleContext, signal);
    } catch (error) {
      googleContext.logger.error(
        { cause: messageOf(error) },
        "Failed deliveries are waiting for the dead-letter topic",
      );
      waitMs = HOLD_MS;
    }
    await sleep(googleContext.clock, waitMs, signal);
  }
}

/** The dead letter holds no address and no coupon code, because it may be written to a log. */
function letterOf({ id, campaign, period, memberId, channel, reason, detail, at }: FailedDelivery): Buffer {
  const failedAt = new Date(at).toISOString();
  const letter = {
    failure_id: id,
    campaign,
    period,
    member_id: memberId,
    channel,
    reason,
    detail,
    failed_at: failedAt,
  };
  return Buffer.from(JSON.stringify(letter));
}
