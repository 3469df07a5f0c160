import { storable } from "../../support/text.ts";
import type { Outcome, RetryCause } from "../channels/outcome.ts";
import type { Delivery } from "./delivery.ts";
import { blamesRecipient, RefusalCounter, type RefusalStreak } from "./refusals.ts";
import { type ChannelPolicy, requestedWaitMs } from "./transitions.ts";

/** An open circuit breaker, as all workers see it. */
export interface Hold {
  channel: string;
  reason: RetryCause | "no_answer" | "refusing";
  detail: string;
  since: number;
  nextTrialAt: number;
  /** Trials that have failed. */
  trials: number;
  /** Failures that left a message in doubt on a provider that does not deduplicate. */
  losses: number;
}

/** `spared` marks a refusal that ends no delivery, because nearly everyone gets it. */
export type SuspectOutcome = Extract<Outcome, { kind: "retry" | "unknown" }> & { spared?: true };

const spared = (detail: string): SuspectOutcome => ({
  kind: "retry",
  cause: "unavailable",
  detail,
  spared: true,
});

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
/** This many acceptances in a row show that the refusals which caused a hold were the members' own. */
const CONVINCING_PASSES = 3;
const MOST_REMEMBERED = 10_000;

const idOf = ({ grantId, message }: Delivery): string => `${grantId} ${message}`;

/** Uses one worker's outcomes to decide whether the channel is down or only some recipients are failing. */
export class Breaker {
  readonly refusals = new RefusalCounter();
  readonly #channel: string;
  readonly #policy: ChannelPolicy;
  #streak = 0;
  #streakSince = 0;
  #nobodyElseToTry = false;
  #lastAcceptedAt = Number.NEGATIVE_INFINITY;
  #allowance = Number.POSITIVE_INFINITY;
  #open = false;
  /** Whether it is open because nearly everyone is refused. */
  #refusing = false;
  #refusalStreak: RefusalStreak | null = null;
  #passes = 0;
  /** When each delivery was first refused for `credentials`. */
  readonly #forbiddenAt = new Map<string, number>();
  #lastAcceptedStart = Number.NEGATIVE_INFINITY;
  /** A refusal for `credentials` that one member has kept getting while others passed. */
  #personalDetail: string | undefined;
  #unprovenLosses = 0;
  #resetsAt: number | undefined;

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

  /** The refusals that last opened it. */
  get refusalStreak(): RefusalStreak | null {
    return this.#refusalStreak;
  }

  get othersPass(): boolean {
    return this.#passes >= CONVINCING_PASSES;
  }

  /** When the used-up quota is renewed, if the last failure said so. */
  get resetsAt(): number | undefined {
    return this.#resetsAt;
  }

  /** The outcome to act on. While nearly everyone is refused, a refusal leaves its member waiting. */
  interpret(outcome: Outcome): Outcome {
    return this.#refusing && blamesRecipient(outcome) ? spared(outcome.detail) : outcome;
  }

  /** Returns a hold when this outcome opens the breaker. */
  observe(delivery: Delivery, outcome: Outcome, now: number, startedAt = now): Hold | null {
    // Only an acceptance shows that the provider works: one that takes nothing may still reject bad addresses.
    if (outcome.kind === "accepted") this.#noteAcceptance(delivery, now, startedAt);
    const failure = suspect(outcome);
    if (!failure) {
      this.#allowance++;
      return this.#observeRefusal(delivery, outcome, now);
    }
    if (failure.spared && delivery.dueAt === null) this.#passes = 0;
    if (this.#isPersonal(delivery, failure, startedAt)) {
      this.#personalDetail = failure.detail;
      return null;
    }
    if (failure.kind === "retry" && failure.cause === "credentials") this.#noteForbidden(delivery, now);
    // A delivery that has already failed while others passed says nothing about the channel.
    const known = delivery.attempts > 0 && this.#mayBeRecipients(failure);
    // The exception is a delivery that has just become uncertain. If those were ignored, a whole queue of
    // retries could become unknown one by one.
    if (this.#open || (known && !(this.#isCostly(failure) && delivery.uncertainSince === null))) return null;
    if (this.#streak++ === 0) this.#streakSince = now;
    this.#nobodyElseToTry = false;
    return this.#trips(delivery, failure, now) ? this.#trip(failure, now) : null;
  }

  /** A claim has taken all that is due. */
  queueEmptied(): void {
    this.#nobodyElseToTry = true;
  }

  /**
   * Whether an attempt counts against the delivery's retry limit. It does not if the channel seems to be the
   * cause.
   */
  counts(delivery: Delivery, outcome: Outcome, startedAt: number): boolean {
    const { attempts, dueAt } = delivery;
    const failure = suspect(outcome);
    if (!failure || this.#isCostly(failure)) return true;
    if (this.#open || failure.spared) return false;
    if (this.#isPersonal(delivery, failure, startedAt)) return true;
    if (this.#streak >= SUSPECT_STREAK || !this.#mayBeRecipients(failure)) return false;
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
      : Math.min(this.#policy.retry.delayMs(trials + 1), LONGEST_FREE_WAIT_MS);
    if (costly) this.#allowance = 1;
    this.#resetsAt = failure.kind === "retry" ? failure.resetsAt : undefined;
    return {
      ...hold,
      reason: failure.spared ? "refusing" : failure.kind === "retry" ? failure.cause : "no_answer",
      detail: storable(failure.detail),
      nextTrialAt: now + Math.max(waitMs, requestedWaitMs(failure)),
      trials,
      losses: hold.losses + Number(costly),
    };
  }

  /** The ledger no longer holds the channel. */
  close(): void {
    this.#open = false;
    this.#refusing = false;
    this.#passes = 0;
    this.#streak = 0;
  }

  /** A hold ends without an accepted message. Until there is one, the next message in doubt brings it back. */
  distrust({ losses }: Hold): void {
    this.#unprovenLosses = losses;
  }

  /** Prepares for the trial of a held channel, and returns the end of the queue to take the delivery from. */
  beginTrial({ reason, trials, losses }: Hold): "front" | "back" {
    this.#open = true;
    this.#refusing = reason === "refusing";
    if (losses > 0) this.#allowance = 1;
    // Some trials use the back, so that recipients who always fail cannot keep a working channel held. While
    // trials get no answer, the back is used less and less often, because each such trial puts another
    // member's message in doubt.
    const back = reason === "no_answer" ? Number.isInteger(Math.log2(trials)) : trials % 2 === 1;
    return back ? "back" : "front";
  }

  #noteAcceptance(delivery: Delivery, now: number, startedAt: number): void {
    this.#streak = 0;
    this.#unprovenLosses = 0;
    this.#lastAcceptedAt = now;
    this.#lastAcceptedStart = Math.max(this.#lastAcceptedStart, startedAt);
    if (this.#refusing) this.#passes++;
    if (this.#forbiddenAt.size > 0) this.#forbiddenAt.delete(idOf(delivery));
    this.refusals.accepted();
  }

  #noteForbidden(delivery: Delivery, now: number): void {
    if (this.#forbiddenAt.size >= MOST_REMEMBERED) this.#forbiddenAt.clear();
    if (!this.#forbiddenAt.has(idOf(delivery))) this.#forbiddenAt.set(idOf(delivery), now);
  }

  /**
   * Whether the delivery is refused for `credentials` both before and just after another one was accepted. That
   * acceptance shows nothing once the others fail too, because the account may have broken again.
   */
  #isPersonal(delivery: Delivery, failure: SuspectOutcome, startedAt: number): boolean {
    if (failure.kind !== "retry" || failure.cause !== "credentials") return false;
    if (this.#streak >= SUSPECT_STREAK) return false;
    const firstAt = this.#forbiddenAt.get(idOf(delivery));
    if (firstAt === undefined || this.#lastAcceptedStart <= firstAt) return false;
    return this.#lastAcceptedAt >= startedAt - RECENT_MS - this.#policy.retry.delayMs(2);
  }

  #observeRefusal(delivery: Delivery, outcome: Outcome, now: number): Hold | null {
    // A member whose mailbox stays full is counted once.
    if (this.#open || !blamesRecipient(outcome) || (outcome.kind === "retry" && delivery.attempts > 0))
      return null;
    this.#refusalStreak = this.refusals.refused(delivery, storable(outcome.detail));
    return this.#refusalStreak && this.#trip(spared(outcome.detail), now);
  }

  #trip(failure: SuspectOutcome, now: number): Hold {
    this.#open = true;
    this.#refusing = failure.spared === true;
    this.#personalDetail = undefined;
    const losses = this.#isCostly(failure) ? this.#unprovenLosses : 0;
    return this.extend({ channel: this.#channel, since: now, trials: -1, losses }, failure, now);
  }

  #trips({ uncertainSince }: Delivery, failure: SuspectOutcome, now: number): boolean {
    if (failure.kind === "unknown") {
      // A repeat is left out, so that one member who always gets this answer holds the channel only once.
      if (uncertainSince === null && requestedWaitMs(failure) > 0) return true;
      if (this.#unprovenLosses > 0 && this.#isCostly(failure)) return true;
    } else if (
      failure.everyone ||
      failure.cause === "quota" ||
      (failure.cause === "credentials" && !this.#mayBeRecipients(failure))
    )
      return true;
    if (this.#streak < SUSPECT_STREAK) return false;
    if (this.#isCostly(failure) || requestedWaitMs(failure) > 0) return true;
    return this.#streak >= BRIEF_OUTAGE_STREAK || now - this.#streakSince >= BRIEF_OUTAGE_MS;
  }

  #isCostly(failure: SuspectOutcome): boolean {
    return failure.kind === "unknown" && this.#policy.dedupeWindowMs === 0;
  }

  #mayBeRecipients(failure: SuspectOutcome): boolean {
    if (failure.kind === "unknown") return true;
    if (failure.cause === "unavailable") return !failure.everyone;
    return (
      failure.cause === "credentials" && (failure.perhapsRecipient || failure.detail === this.#personalDetail)
    );
  }
}
