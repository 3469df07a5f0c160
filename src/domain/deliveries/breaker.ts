import { storable } from "../../support/text.ts";
import type { Outcome, RetryCause } from "../channels/outcome.ts";
import type { Delivery } from "./delivery.ts";
import { type ChannelPolicy, requestedWaitMs } from "./transitions.ts";

/** An open circuit breaker, as all workers see it. */
export interface Hold {
  channel: string;
  reason: RetryCause | "no_answer";
  detail: string;
  since: number;
  nextTrialAt: number;
  /** Trials that have failed. */
  trials: number;
  /** Failures that left a message in doubt on a provider that does not deduplicate. */
  losses: number;
}

export type SuspectOutcome = Extract<Outcome, { kind: "retry" | "unknown" }>;

/** The outcome, if it may be the channel's fault. */
export function suspect(outcome: Outcome): SuspectOutcome | null {
  return outcome.kind === "unknown" || (outcome.kind === "retry" && !outcome.recipientOnly) ? outcome : null;
}

/** This many failures in a row suggest a problem with the channel, not with its recipients. */
const SUSPECT_STREAK = 5;
/**
 * Failures that lose no message open the breaker only after this time or this count, so a brief outage holds
 * no channel.
 */
const BRIEF_OUTAGE_MS = 1000;
const BRIEF_OUTAGE_STREAK = 256;
/** An acceptance this recent shows that the provider was working when an attempt began. */
const RECENT_MS = 5000;
const LONGEST_FREE_WAIT_MS = 10_000;
const FIRST_COSTLY_WAIT_MS = 2000;
const LONGEST_COSTLY_WAIT_MS = 10 * 60_000;

/** Uses one worker's outcomes to decide whether the channel is down or only some recipients are failing. */
export class Breaker {
  readonly #channel: string;
  readonly #policy: ChannelPolicy;
  #streak = 0;
  #streakSince = 0;
  #nobodyElseToTry = false;
  #lastAcceptedAt = Number.NEGATIVE_INFINITY;
  #allowance = Number.POSITIVE_INFINITY;
  #open = false;

  constructor(channel: string, policy: ChannelPolicy) {
    this.#channel = channel;
    this.#policy = policy;
  }

  get open(): boolean {
    return this.#open;
  }

  /** How many sends may be under way. After messages were left in doubt it starts again from one. */
  get allowance(): number {
    return this.#allowance;
  }

  /** Returns a hold when this outcome opens the breaker. */
  observe(delivery: Delivery, outcome: Outcome, now: number): Hold | null {
    // Only an acceptance shows that the provider works: one that takes nothing may still reject bad addresses.
    if (outcome.kind === "accepted") {
      this.#streak = 0;
      this.#lastAcceptedAt = now;
    }
    const failure = suspect(outcome);
    if (!failure) {
      this.#allowance++;
      return null;
    }
    // A delivery that has already failed while others passed says nothing about the channel.
    const known = delivery.attempts > 0 && this.#mayBeRecipients(failure);
    // The exception is a delivery that has just become uncertain. If those were ignored, a whole queue of
    // retries could become unknown one by one.
    if (this.#open || (known && !(this.#isCostly(failure) && delivery.uncertainSince === null))) return null;
    if (this.#streak++ === 0) this.#streakSince = now;
    this.#nobodyElseToTry = false;
    if (!this.#trips(failure, now)) return null;
    this.#open = true;
    return this.extend({ channel: this.#channel, since: now, trials: -1, losses: 0 }, failure, now);
  }

  /** A claim has taken all that is due. */
  queueEmptied(): void {
    this.#nobodyElseToTry = true;
  }

  /**
   * Whether an attempt counts against the delivery's retry limit. It does not if the channel seems to be the
   * cause.
   */
  counts({ attempts, dueAt }: Delivery, outcome: Outcome, startedAt: number): boolean {
    const failure = suspect(outcome);
    if (!failure || this.#isCostly(failure)) return true;
    if (this.#open || this.#streak >= SUSPECT_STREAK || !this.#mayBeRecipients(failure)) return false;
    // If no send has succeeded since the last failure, this attempt does not count until other deliveries
    // have been tried.
    if (attempts > 0) return this.#streak === 0 || this.#nobodyElseToTry;
    const firstTriedAt = dueAt === null ? startedAt : dueAt - this.#policy.retry.delayMs(2);
    return this.#lastAcceptedAt >= firstTriedAt - RECENT_MS;
  }

  /**
   * Returns the hold after another failure. If a failed trial leaves a message in doubt, the wait grows to
   * minutes.
   */
  extend(hold: Omit<Hold, "reason" | "detail" | "nextTrialAt">, failure: SuspectOutcome, now: number): Hold {
    const trials = hold.trials + 1;
    const costly = this.#isCostly(failure);
    const waitMs = costly
      ? Math.min(FIRST_COSTLY_WAIT_MS * 2 ** hold.losses, LONGEST_COSTLY_WAIT_MS)
      : Math.max(
          Math.min(this.#policy.retry.delayMs(trials + 1), LONGEST_FREE_WAIT_MS),
          requestedWaitMs(failure),
        );
    if (costly) this.#allowance = 1;
    return {
      ...hold,
      reason: failure.kind === "retry" ? failure.cause : "no_answer",
      detail: storable(failure.detail),
      nextTrialAt: now + waitMs,
      trials,
      losses: hold.losses + Number(costly),
    };
  }

  /** The ledger no longer holds the channel. */
  close(): void {
    this.#open = false;
    this.#streak = 0;
  }

  /** Prepares for the trial of a held channel, and returns the end of the queue to take the delivery from. */
  beginTrial({ reason, trials, losses }: Hold): "front" | "back" {
    this.#open = true;
    if (losses > 0) this.#allowance = 1;
    // Some trials use the back, so that recipients who always fail cannot keep a working channel held. While
    // trials get no answer, the back is used less and less often, because each such trial puts another
    // member's message in doubt.
    const back = reason === "no_answer" ? Number.isInteger(Math.log2(trials)) : trials % 2 === 1;
    return back ? "back" : "front";
  }

  #trips(failure: SuspectOutcome, now: number): boolean {
    if (failure.kind === "retry" && (failure.cause === "credentials" || failure.cause === "quota"))
      return true;
    if (this.#streak < SUSPECT_STREAK) return false;
    if (this.#isCostly(failure) || requestedWaitMs(failure) > 0) return true;
    return this.#streak >= BRIEF_OUTAGE_STREAK || now - this.#streakSince >= BRIEF_OUTAGE_MS;
  }

  #isCostly(failure: SuspectOutcome): boolean {
    return failure.kind === "unknown" && this.#policy.dedupeWindowMs === 0;
  }

  #mayBeRecipients(failure: SuspectOutcome): boolean {
    return failure.kind === "unknown" || failure.cause === "unavailable";
  }
}
