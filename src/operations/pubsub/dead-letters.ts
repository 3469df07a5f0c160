import { z } from "zod";
import { missingKey } from "../../adapters/google/settings.ts";
import { type HoldMessagesOptions, holdMessages } from "../../adapters/pubsub/hold-messages.ts";
import {
  bodyOf,
  isSettled,
  KIND,
  KINDS,
  type MessageResult,
  shortName,
} from "../../adapters/pubsub/message.ts";
import type { PulledMessage } from "../../adapters/pubsub/puller.ts";
import { slices } from "../../support/collections.ts";
import { IchidoError, isUnavailable } from "../../support/errors.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";
import { replay } from "../deliveries/replay.ts";
import { createIntake } from "../events/events.ts";
import { operation } from "../operation.ts";
import { type Consumer, consumersOf } from "./consumers.ts";
import { type GoogleContext, withGoogleContext } from "./google-context.ts";
import { refusalKey } from "./refusals.ts";

export interface DeadLetter {
  id: string;
  /** `delivery`: a message to a member that failed. The others were refused until Pub/Sub gave up. */
  kind: "event" | "chunk" | "delivery";
  at: string;
  /** The short name of the subscription that gave up on it. */
  subscription: string | null;
  attempts: number | null;
  memberId: string | null;
  /** Null if no worker recorded one, as when the ledger was out of reach. */
  reason: string | null;
  body: string;
}

export interface ReplayOptions extends HoldMessagesOptions {
  kind?: DeadLetter["kind"] | undefined;
  /** Also removes letters that are rejected again. */
  discard?: boolean | undefined;
}

/** `issued` and `done` letters are removed. `reason` is now the replay's own. */
export type ReplayedLetter = DeadLetter & { outcome: MessageResult["status"]; removed: boolean };

const SOURCE = "CloudPubSubDeadLetterSourceSubscription";
const ATTEMPTS = "CloudPubSubDeadLetterSourceDeliveryCount";
const KEYS_PER_READ = 1000;

const failedDelivery = z.object({
  campaign: z.string(),
  period: z.string(),
  member_id: z.string(),
  channel: z.string(),
  reason: z.string(),
  detail: z.string().nullable(),
});

/** Shows dead letters, and leaves them on their subscription. */
export const listDeadLetters = operation({
  name: "listDeadLetters",
  audit: false,
  async run(context: Context, options: HoldMessagesOptions): Promise<DeadLetter[]> {
    return holdMessages(context, subscriptionOf(context), options, (messages) =>
      lettersOf(context, messages),
    );
  },
});

/**
 * Handles dead letters here, as their subscriptions would. Publishing them again would also repeat
 * them to the topic's other subscribers. The sending is left to workers.
 */
export const replayDeadLetters = operation({
  name: "replayDeadLetters",
  audit: {
    request: ({ kind, discard }) => ({ kind, discard }),
    result: (letters) => ({ changed: letters.filter(({ removed }) => removed).length }),
  },
  async run(context: Context, options: ReplayOptions): Promise<ReplayedLetter[]> {
    const subscription = subscriptionOf(context);
    const intake = createIntake(context, { wake: () => undefined, capacity: options.limit });
    return withGoogleContext(context, (googleContext) => {
      const consumers = consumersOf(googleContext, intake);
      return holdMessages(context, subscription, options, async (all, remove) => {
        const messages = all.filter((message) => (options.kind ?? kindOf(message)) === kindOf(message));
        const letters = await lettersOf(context, messages);
        const outcomes = await replayAll(googleContext, consumers, messages);
        return messages.map((message, index) => {
          const outcome = outcomes.get(message) as MessageResult;
          const removed = isSettled(outcome) || (outcome.status === "rejected" && options.discard === true);
          if (removed) remove(message);
          const reason = "reason" in outcome ? outcome.reason : null;
          return { ...(letters[index] as DeadLetter), reason, outcome: outcome.status, removed };
        });
      });
    }).finally(() => intake.close());
  },
});

function subscriptionOf({ config }: Context): string {
  const subscription = config.google?.deadLetters.subscription;
  if (subscription) return subscription;
  throw missingKey(config, ["deadLetters", "subscription"], "read dead letters");
}

function kindOf({ attributes }: PulledMessage): DeadLetter["kind"] {
  if (attributes[KIND] === KINDS.failure) return "delivery";
  return attributes[KIND] === KINDS.chunk ? "chunk" : "event";
}

const sourceOf = ({ attributes }: PulledMessage): string => shortName(attributes[SOURCE] ?? "");

async function lettersOf(
  { config, ledger }: Context,
  messages: readonly PulledMessage[],
): Promise<DeadLetter[]> {
  const keys = messages.map((message) => refusalKey(sourceOf(message), message.data));
  const reasons = new Map<string | undefined, string>();
  for (const some of slices(keys, KEYS_PER_READ)) {
    const page = [...new Set(some)];
    for (const { key, reason } of await ledger.chunks.refusals(page)) reasons.set(key, reason);
  }
  return messages.map((message, index) => {
    const body = bodyOf(message);
    const memberId = body.ok ? body.value.member_id : undefined;
    const failure = failureOf(message);
    return {
      id: message.id,
      kind: kindOf(message),
      at: isoTime(message.publishedAt, config.timezone),
      subscription: sourceOf(message) || null,
      attempts: Number(message.attributes[ATTEMPTS]) || null,
      memberId: typeof memberId === "string" || Number.isSafeInteger(memberId) ? String(memberId) : null,
      reason: failure
        ? [failure.reason, failure.detail].filter(Boolean).join(": ")
        : (reasons.get(keys[index]) ?? null),
      body: message.data.toString(),
    };
  });
}

function failureOf(message: PulledMessage): z.infer<typeof failedDelivery> | undefined {
  if (kindOf(message) !== "delivery") return undefined;
  const body = bodyOf(message);
  return body.ok ? failedDelivery.safeParse(body.value).data : undefined;
}

async function replayAll(
  googleContext: GoogleContext,
  consumers: readonly Consumer[],
  messages: readonly PulledMessage[],
): Promise<Map<PulledMessage, MessageResult>> {
  const outcomes = new Map<PulledMessage, MessageResult>();
  for (const { subscription, handle } of consumers) {
    const own = messages.filter((message) => sourceOf(message) === shortName(subscription));
    // Subscriptions of two projects may share a short name, and the wrong one could give the wrong coupon.
    if (consumers.filter((each) => shortName(each.subscription) === shortName(subscription)).length > 1)
      continue;
    for (const [index, outcome] of (await handle(own)).entries())
      outcomes.set(own[index] as PulledMessage, outcome);
  }
  for (const message of messages) {
    if (!outcomes.has(message)) outcomes.set(message, await replayFailure(googleContext, message));
  }
  return outcomes;
}

async function replayFailure(context: Context, message: PulledMessage): Promise<MessageResult> {
  const failure = failureOf(message);
  if (!failure)
    return { status: "rejected", reason: "it does not come from exactly one subscription in the config" };
  const { campaign, period, member_id: memberId, channel } = failure;
  try {
    const { changed } = await replay.run(context, { campaign, period, memberId, channel, detach: true });
    return { status: changed > 0 ? "issued" : "done" };
  } catch (error) {
    if (!(error instanceof IchidoError)) throw error;
    return { status: isUnavailable(error) ? "retry" : "rejected", reason: error.message };
  }
}
