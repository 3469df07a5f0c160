import { IchidoError } from "../../support/errors.ts";
import { because } from "../../support/explanations/catalogue.ts";
import { ok, type Result } from "../../support/result.ts";
import type { Grant } from "../campaigns/grant.ts";
import {
  type Message,
  type Offer,
  reachableStep,
  type Snapshot,
  whyUnreachable,
} from "../campaigns/snapshot.ts";
import type { Timing } from "../campaigns/timetable.ts";
import { Timetable } from "../campaigns/timetable.ts";
import { HOLDOUT, offerFor, offersOf, variantOf } from "../campaigns/variants.ts";
import type { CouponRecord } from "../coupons/checkout.ts";
import { codeKey } from "../coupons/code.ts";
import type { Coupon } from "../coupons/coupon.ts";
import { expiryOf } from "../coupons/expiry.ts";
import { couponIssuer } from "../coupons/issuing.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import { stepDueAt } from "../deliveries/later-steps.ts";
import { gaveNothing, type SkipReason } from "../deliveries/remedies.ts";
import type { Member, MemberTexts } from "../members/member.ts";
import { Cooldowns } from "./cooldown.ts";

export interface Candidate {
  member: Member;
  period: string;
}

/** A batch's candidates as the ledger takes them. */
export interface Applicants extends MemberTexts {
  periods: readonly string[];
}

export function applicantsOf(
  candidates: readonly Candidate[],
  texts = candidates.map(({ member }) => JSON.stringify(member)),
): Applicants {
  return {
    ids: candidates.map(({ member }) => member.member_id),
    texts,
    periods: candidates.map(({ period }) => period),
  };
}

export function inPeriod(members: MemberTexts, period: string): Applicants {
  return { ...members, periods: members.ids.map(() => period) };
}

/** Those at the given positions. */
export function applicantsAt({ ids, texts, periods }: Applicants, positions: readonly number[]): Applicants {
  const pick = (all: readonly string[]): string[] => positions.flatMap((position) => all[position] ?? []);
  return { ids: pick(ids), texts: pick(texts), periods: pick(periods) };
}

export function candidatesOf({ texts, periods }: Applicants): Candidate[] {
  return texts.map((text, position) => ({ member: JSON.parse(text), period: periods[position] as string }));
}

/** By a candidate's position: the admitted ids that may be the same member. */
export type LookAlikes = ReadonlyMap<number, readonly string[]>;

/** What the ledger knows about a batch, read under the campaign's lock. */
export interface AdmissionFacts {
  /** The positions of candidates that already have their grant. */
  alreadyAdmitted: ReadonlySet<number>;
  /** Candidates who may already have their grant under another spelling of their id. Only `admit` loads these. */
  lookAlikes?: LookAlikes | undefined;
  /** Those of their deliveries for which `isStranded` holds. */
  stranded: readonly (Pick<Delivery, "message" | "reason"> & { position: number })[];
  /** The sum issued so far against the budget, and its currency. */
  spent: number;
  currency: string | null;
  /** Whether the batch's run is cancelled. Bulk events belong to the newest run of their period. */
  cancelled?: boolean | undefined;
  /** The version of the ledger's erasures. It does not change before the batch is committed. */
  erasureVersion?: number | undefined;
  /** `Issuing.reminders`, read again under the lock. A launch of another period may just have reminded of one. */
  reminders?: ReadonlyMap<string, Coupon> | undefined;
  /** For a campaign with a cooldown: the ids of the candidates whose cooldown is running. */
  cooling?: ReadonlySet<string> | undefined;
}

export type FirstDelivery = Pick<Delivery, "channel" | "state" | "reason" | "dueAt">;

export interface Past extends Pick<CouponRecord, "orderId" | "discount" | "events"> {
  admittedAt: number;
}

export interface NewGrant extends Grant {
  /** One for each of the campaign's messages, in order. */
  deliveries: FirstDelivery[];
  /** For an imported grant: what happened to it in the earlier system. */
  past?: Past | undefined;
}

export interface Issuing {
  now: number;
  nextCode: () => string;
  /** Today's timing of the campaign. Default: the snapshot's. */
  timing?: Timing | undefined;
  /** For a reminder: the open coupons in the other campaign, by member id. */
  reminders?: ReadonlyMap<string, Coupon> | undefined;
  /** The keys of those codes from `codeFrom` that some coupon already has. */
  takenCodes?: ReadonlySet<string> | undefined;
}

/**
 * A new grant for each candidate, in order, or null for one who is already admitted or whose run is cancelled.
 * The candidates have been checked, and no key repeats among them.
 */
export function decideAdmission(
  snapshot: Snapshot,
  candidates: readonly Candidate[],
  facts: AdmissionFacts,
  issuing: Issuing,
): (NewGrant | null)[] {
  if (facts.cancelled) return candidates.map(() => null);
  checkCurrency(snapshot, facts);
  // Read once: these objects have a new shape in each batch, and V8 would compile the loop below again each time.
  const { alreadyAdmitted, lookAlikes, reminders = issuing.reminders } = facts;
  const terms = snapshot.coupon;
  const issue = offerIssuer(snapshot, issuing);
  const ended = hasEnded(snapshot, issuing.now);
  const takenCodes = new Set(issuing.takenCodes);
  const wait = firstWait(snapshot, issuing);
  const start = startOfSteps(snapshot, issuing);
  let left = (terms?.budget ?? Number.POSITIVE_INFINITY) - facts.spent;

  function grantFor({ member, period }: Candidate): NewGrant {
    const variant = variantOf(snapshot, member.member_id);
    const offer = offerFor(snapshot, variant);
    const without = (reason: SkipReason): NewGrant => {
      return {
        member,
        period,
        variant,
        coupon: null,
        deliveries: offer.messages.map((each) => skipped(each, reason)),
      };
    };
    if (ended) return without("too_late");
    if (variant === HOLDOUT) return without("holdout");
    const reminder = reminders?.get(member.member_id);
    if (snapshot.reminds && !reminder) return without("no_coupon");

    const issued = issue(offer, member);
    if (!issued.ok) throw new Error(`A member was admitted without being vetted: ${issued.problem}`);
    const cost = issued.value?.amount ?? 0;
    if (issued.value && cost > left) return without("over_budget");
    if (issued.value && terms?.codeFrom) {
      const key = codeKey(issued.value.code);
      if (takenCodes.has(key)) return without("code_taken");
      takenCodes.add(key);
    }
    left -= cost;
    const deliveries = offer.messages.map((message) => firstDelivery(message, member, wait));
    timeSteps(deliveries, offer.messages, start);
    return { member, period, variant, coupon: reminder ?? issued.value, deliveries };
  }

  const cooldowns = facts.cooling && new Cooldowns(facts.cooling);
  return candidates.map((candidate, position): NewGrant | null => {
    if (lookAlikes?.has(position) || alreadyAdmitted.has(position)) return null;
    if (!cooldowns) return grantFor(candidate);
    const { member, period } = candidate;
    if (cooldowns.isRunning(member.member_id, period)) {
      // The refusal is recorded, so that a repeat gets nothing after the cooldown either. It joins no variant, because
      // the member's earlier grant is the one that counts in an experiment.
      const deliveries = snapshot.messages.map((each) => skipped(each, "cooldown"));
      return { member, period, variant: undefined, coupon: null, deliveries };
    }
    const grant = grantFor(candidate);
    if (!gaveNothing(grant.coupon, grant.deliveries)) cooldowns.start(member.member_id, period);
    return grant;
  });
}

/** Whether the campaign's deadline, or the last day of its coupon, has passed. */
export function hasEnded(snapshot: Snapshot, now: number): boolean {
  const expiry = snapshot.coupon?.validUntil ? expiryOf(snapshot.coupon, now, snapshot.timezone) : null;
  return (
    now >= Math.min(snapshot.timing?.sendBy ?? Number.POSITIVE_INFINITY, expiry ?? Number.POSITIVE_INFINITY)
  );
}

/** Makes a member's coupon under one of the snapshot's offers: null if that has none. */
export function offerIssuer(
  snapshot: Snapshot,
  { now, nextCode }: Issuing,
): (offer: Offer, member: Member) => Result<Coupon | null> {
  // Days of validity must not be used up while the campaign waits for its start.
  const from = Math.max(now, snapshot.timing?.startAt ?? now);
  const expiresAt = snapshot.coupon && expiryOf(snapshot.coupon, from, snapshot.timezone);
  const issuers = new Map(
    offersOf(snapshot).map((offer) => [
      offer,
      offer.coupon && couponIssuer(offer.coupon, expiresAt, nextCode),
    ]),
  );
  return (offer, member) => issuers.get(offer)?.(member) ?? ok(null);
}

export function checkCurrency({ campaign, coupon }: Snapshot, { currency }: AdmissionFacts): void {
  if (!coupon || currency === null || currency === coupon.currency) return;
  throw new IchidoError("config", because("currency_changed", { campaign, currency }));
}

export function skipped(message: Message, reason: SkipReason): FirstDelivery {
  return { channel: message.steps[0].channel, state: "skipped", reason, dueAt: null };
}

type Wait = Pick<FirstDelivery, "dueAt" | "reason">;

/** When messages that are admitted now may first go. If that is too late they are due at once, to be skipped. */
function firstWait(snapshot: Snapshot, { now, timing = snapshot.timing ?? {} }: Issuing): Wait {
  const timetable = new Timetable(timing, snapshot.timezone);
  const opening = timetable.nextOpening(now);
  return opening > now && opening < (timing.sendBy ?? Number.POSITIVE_INFINITY)
    ? { dueAt: opening, reason: timetable.reasonToWait(now) }
    : { dueAt: null, reason: null };
}

function firstDelivery(message: Message, member: Member, { dueAt, reason }: Wait): FirstDelivery {
  const channel = reachableStep(message, member)?.channel;
  if (channel === undefined) return skipped(message, whyUnreachable(message, member));
  return { channel, state: "pending", reason, dueAt };
}

/** The earliest time from which the wait of a later step counts, for a member who is admitted at `now`. */
export const startOfSteps = (
  snapshot: Snapshot,
  { now, timing = snapshot.timing }: Pick<Issuing, "now" | "timing">,
): number => Math.max(now, timing?.startAt ?? now);

function timeSteps(deliveries: FirstDelivery[], messages: readonly Message[], start: number): void {
  messages.forEach(({ afterMs }, position) => {
    const delivery = deliveries[position];
    if (afterMs === undefined || delivery?.state !== "pending") return;
    const earlier = deliveries.slice(0, position).map(({ state }) => ({ state, updatedAt: start }));
    delivery.reason = "later_step";
    delivery.dueAt = stepDueAt(afterMs, earlier, start);
  });
}
