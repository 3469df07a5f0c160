import { hash } from "node:crypto";
import { groupBy, slices } from "../../support/collections.ts";
import type { Batching, BatchOutcome, Outgoing } from "../channels/channel.ts";
import type { Outcome } from "../channels/outcome.ts";
import { type Delivery, OWN_KEY } from "./delivery.ts";
import { blamesRecipient } from "./refusals.ts";
import type { RetryPolicy } from "./retry-policy.ts";
import { type Attempt, afterAttempt, type ChannelPolicy, defer, end, release } from "./transitions.ts";

/*
 * The rules for requests that carry several messages.
 *
 * If the provider recognises each message's key, any messages may share a request, and a repeat may regroup them.
 * If it recognises only the request's key, a message in doubt is repeated in its first form or not at all: alone,
 * or with the same members and bytes.
 */

const LONG_TEXT = 1000;

/** All that is needed of a message to decide its next state. */
interface Tried {
  delivery: Delivery;
  fallback: string | undefined;
}

/** A message that is ready to go. */
export interface Candidate extends Tried {
  outgoing: Outgoing<unknown>;
}

/** The key of the batch whose doubt this delivery shares. It may go only in a repeat of that batch. */
export function batchInDoubt({ uncertainSince, batchKey }: Delivery): string | undefined {
  return uncertainSince === null ? undefined : (batchKey ?? undefined);
}

/** Divides messages into requests. None of them may be part of a batch in doubt. */
export function intoRequests<Each extends Candidate>(
  candidates: readonly Each[],
  batching: Batching,
): Each[][] {
  // A pause applies to a whole campaign, so a batch that must stay together holds only one.
  const apart: ((each: Each) => unknown)[] = [({ delivery }) => limitOf(delivery, batching)];
  if (batching.keyedBy === "request") apart.push(({ delivery }) => delivery.snapshotId);
  if (batching.groupOf) apart.push(({ outgoing }) => batching.groupOf?.(outgoing.payload) ?? outgoing);
  return apart
    .reduce((groups, keyOf) => groups.flatMap((group) => [...groupBy(group, keyOf).values()]), [candidates])
    .flatMap((group) => (group[0] ? slices(group, limitOf(group[0].delivery, batching)) : []));
}

function limitOf({ uncertainSince, batchLimit }: Delivery, { most, keyedBy }: Batching): number {
  if (keyedBy === "request" && (uncertainSince !== null || batchLimit === OWN_KEY)) return 1;
  return batchLimit ? Math.min(batchLimit, most) : most;
}

/** Shows whether a repeat would carry what the first attempt did. */
export function digestOf(messages: readonly Outgoing<unknown>[]): string {
  return hash(
    "sha256",
    messages.map((message) => hash("sha256", JSON.stringify(message, shortened))).join(""),
  );
}

/** Writing a mail's HTML as JSON takes three times as long as hashing it. */
const shortened = (_key: string, value: unknown): unknown =>
  typeof value === "string" && value.length > LONG_TEXT ? [hash("sha256", value)] : value;

/** Whether the provider has reported that it has this message, and so the batch that it came in. */
export function isReported({ state, reason }: Delivery): boolean {
  return state === "sent" ? reason !== "resolved" : state === "failed" && reason === "bounced";
}

/** The next state of a member whose batch is in doubt and cannot be repeated. */
export function leaveBatch(delivery: Delivery, { onUnknown }: ChannelPolicy): Delivery {
  return onUnknown === "resend"
    ? { ...release(delivery), batchKey: null }
    : end(delivery, "failed", "batch_changed");
}

export const isOneOutcome = (outcome: BatchOutcome): outcome is Outcome => !Array.isArray(outcome);

/** What a request says about the channel. If any message was accepted, the channel works. */
export function summaryOf(outcome: BatchOutcome): Outcome {
  if (isOneOutcome(outcome)) return outcome;
  const first = (kind: Outcome["kind"]): Outcome | undefined => outcome.find((each) => each.kind === kind);
  return first("accepted") ?? first("unknown") ?? first("retry") ?? (outcome[0] as Outcome);
}

/** The member who stands for a whole request when its attempts are counted. */
export function leastTried(members: readonly Tried[]): Delivery {
  return members.reduce((least, each) => (each.delivery.attempts < least.delivery.attempts ? each : least))
    .delivery;
}

export interface BatchAttempt extends Pick<Attempt, "startedAt"> {
  /** Set if the provider recognises the request by this key, and not by those of its messages. */
  key: string | undefined;
  outcome: BatchOutcome;
  counts(delivery: Delivery, outcome: Outcome): boolean;
}

/** The next state of each member of a request, in order. */
export function afterRequest(
  members: readonly Tried[],
  attempt: BatchAttempt,
  channelPolicy: ChannelPolicy,
  now: number,
): Delivery[] {
  const { key, outcome, startedAt } = attempt;
  // A refused batch gets a new key, so its refusal starts no memory that matters.
  const dedupesFromFirstRequest = channelPolicy.dedupesFromFirstRequest && key === undefined;
  const policy = { ...channelPolicy, dedupesFromFirstRequest, retry: sameWaitForAll(channelPolicy.retry) };
  const next = (delivery: Delivery, own: Attempt): Delivery => {
    // A new doubt is about the batch's key, however long ago the provider first saw the member's own.
    const newDoubt = key && own.outcome.kind === "unknown" && delivery.uncertainSince === null;
    const after = afterAttempt(
      newDoubt ? { ...delivery, uncertainReceiver: null } : delivery,
      own,
      policy,
      now,
    );
    if (key && (after.state === "sent" || after.uncertainSince !== null)) after.batchKey = key;
    return after;
  };

  if (!isOneOutcome(outcome)) {
    // The provider took the request under this key, so its answer also holds for every earlier attempt.
    const final = key !== undefined && summaryOf(outcome).kind === "accepted";
    return members.map(({ delivery, fallback }, at) => {
      const own = outcome[at] as Outcome;
      const before =
        final && own.kind !== "unknown"
          ? { ...delivery, uncertainSince: null, uncertainReceiver: null, batchKey: null }
          : delivery;
      return next(before, { outcome: own, startedAt, counts: attempt.counts(delivery, own), fallback });
    });
  }

  const leader = leastTried(members);
  // A refusal of a repeat does not show that the first attempt failed.
  const inseparable =
    key !== undefined &&
    (outcome.kind === "unknown" || members.some(({ delivery }) => delivery.uncertainSince !== null));
  const divisible = members.length > 1 && !inseparable;
  const counts = attempt.counts(leader, outcome);
  const forbidsOne = counts && outcome.kind === "retry" && outcome.cause === "credentials";
  if (divisible && (forbidsOne || blamesRecipient(outcome))) {
    const batchLimit = Math.ceil(members.length / 2);
    return members.map(({ delivery }) => ({
      ...defer(delivery, now, "batch_refused", outcome.detail),
      batchLimit,
    }));
  }

  // One message may be making the whole request fail. The requests shrink before the others run out of attempts.
  const shrinks = divisible && counts && leader.attempts > 0 && outcome.kind !== "accepted";
  const shared = {
    ...(inseparable && { attempts: leader.attempts }),
    ...(shrinks && { batchLimit: Math.ceil(members.length / 4) }),
  };
  return members.map(({ delivery, fallback }) =>
    next(inseparable || shrinks ? { ...delivery, ...shared } : delivery, {
      outcome,
      startedAt,
      counts,
      fallback,
    }),
  );
}

/** With a random wait for each member, a batch would come back as many small requests. */
function sameWaitForAll(retry: RetryPolicy): RetryPolicy {
  let waitMs: number | undefined;
  return {
    attempts: retry.attempts,
    delayMs(failures, retryAfterMs = 0) {
      waitMs ??= retry.delayMs(failures, retryAfterMs);
      return Math.max(waitMs, retryAfterMs);
    },
  };
}
