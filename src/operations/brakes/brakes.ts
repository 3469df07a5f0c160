import { voidCoupon } from "../../domain/coupons/checkout.ts";
import { stateOf } from "../../domain/coupons/coupon.ts";
import { afterLostWorker, cancel as cancelDelivery, release } from "../../domain/deliveries/transitions.ts";
import type { CouponScope } from "../../pipeline/ledger/coupon-store.ts";
import { sleep } from "../../support/clock.ts";
import { storable } from "../../support/text.ts";
import { isForCancelling, pauseOf, pauseToCancel } from "../campaigns/cancel-pause.ts";
import { findCampaign } from "../campaigns/find-campaign.ts";
import { periodsUnderWay, type Status, statusOf, totalsOf } from "../campaigns/status.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";
import { voidScope } from "./void-scope.ts";

export interface BrakeRequest {
  campaign: string;
  reason?: string | undefined;
}

export interface CancelRequest extends BrakeRequest {
  period?: string | undefined;
  /**
   * Also void unused coupons, whether or not their message went: those of the run with this id, or `"all"` of
   * the period's. `true` is refused unless it is plain which are meant.
   */
  voidCoupons?: boolean | string | undefined;
}

export interface CancelReport extends Status {
  cancelled: number;
  voided: number;
}

const POLL_MS = 200;
/** A grant admitted this long after a cancellation began is new, even if the clocks differ a little. */
const CLOCK_MARGIN_MS = 2000;

/** Every worker stops sending the campaign within a second. Members are still admitted. */
export const pause = operation({
  name: "pause",
  audit: { result: ({ changed }) => ({ changed }) },
  async run(context: Context, { campaign, reason }: BrakeRequest): Promise<{ changed: boolean }> {
    await findCampaign(context, campaign, undefined);
    const { brakes } = context.ledger;
    const wanted = { campaign, since: context.clock.now(), reason: reason ? storable(reason) : null };
    // A cancellation lifts its own pause when it ends, so this pause must replace it. Retry if the pause
    // changes meanwhile.
    for (;;) {
      const present = await pauseOf(context, campaign);
      if (present && !isForCancelling(present)) return { changed: false };
      if (await brakes.pause(wanted, present?.reason ?? undefined)) return { changed: true };
    }
  },
});

/**
 * Lifts a pause, and ends other waits whose cause may have been fixed. Held channels are tried at once.
 * Deliveries that wait for a start time or for quiet hours to end are checked against the current settings.
 */
export const resume = operation({
  name: "resume",
  audit: { result: ({ changed }) => ({ changed }) },
  async run(context: Context, { campaign }: Pick<BrakeRequest, "campaign">): Promise<{ changed: boolean }> {
    const { ledger, clock } = context;
    await findCampaign(context, campaign, undefined);
    const changed = await ledger.brakes.resume(campaign);
    for (const hold of await ledger.channels.holds()) {
      await ledger.channels.endTrial(hold.channel, { ...hold, nextTrialAt: clock.now() });
    }
    const tallies = (await ledger.records.count(campaign)).flatMap((cohort) => cohort.tallies);
    for (const reason of ["not_started", "quiet_hours"]) {
      if (!tallies.some((tally) => tally.reason === reason)) continue;
      const deferred = { campaign, states: ["pending"] as const, reason };
      await ledger.records.revise(
        deferred,
        ({ delivery }) => ({ ...release(delivery), dueAt: null }),
        clock.now(),
      );
    }
    return { changed };
  },
});

/** Stops what has not been sent, for good unless it is replayed. Returns once nothing of it is in flight. */
export const cancel = operation({
  name: "cancel",
  audit: {
    request: ({ voidCoupons }) => ({ void: voidCoupons }),
    result: ({ cancelled, voided }) => ({ cancelled, voided }),
  },
  async run(context: Context, request: CancelRequest): Promise<CancelReport> {
    const { ledger, clock } = context;
    const { campaign, period: label, voidCoupons: which = false } = request;
    const { grain, period } = await findCampaign(context, campaign, label);
    const periods = period === undefined ? undefined : [period, ...(grain === "event" ? [""] : [])];
    const note = request.reason ? storable(request.reason) : null;
    const toVoid = which !== false && (await voidScope(context, { campaign, grain, label, period, which }));

    // Pause first. A pause takes effect at once, while cancelling a million deliveries takes time.
    const liftPause = await pauseToCancel(context, campaign, period);
    // A run that has finished stays on record as finished.
    const underWay = periods ?? (await periodsUnderWay(context, campaign));
    if (underWay.length > 0) await ledger.brakes.markRuns(campaign, underWay, clock.now());
    const until = clock.now() + CLOCK_MARGIN_MS;
    const sending = async (): Promise<number> =>
      totalsOf(await ledger.records.count(campaign, periods)).deliveries.sending;

    // A send in flight may become pending again, so repeat until nothing is in flight and nothing is left to cancel.
    let cancelled = 0;
    let claimsEnded = false;
    for (;;) {
      const before = await sending();
      if (before === 0 && !claimsEnded) {
        // A worker that was presumed dead could wake and make these pending again. Rewriting them ends its claim.
        const lost = { campaign, period, states: ["unknown"] as const, reason: "worker_lost" };
        await ledger.records.revise(lost, ({ delivery }) => delivery, clock.now());
        claimsEnded = true;
      }
      const revised = await ledger.records.revise(
        { campaign, period, states: ["pending"] },
        ({ grant, delivery }) => (grant.admittedAt <= until ? cancelDelivery(delivery, note) : null),
        clock.now(),
      );
      for (const count of revised.values()) cancelled += count;
      // A claim that began before the pause may be committed after it.
      if ((await sending()) > 0) claimsEnded = false;
      if (revised.size === 0 && before === 0 && claimsEnded) break;
      await ledger.claims.takeBack(afterLostWorker, clock.now());
      if (revised.size === 0) await sleep(clock, POLL_MS);
    }
    // Void while still paused, so that no message is sent for a coupon that is about to be voided.
    const voided = toVoid ? await voidUnused(context, toVoid, note) : 0;
    await liftPause();

    return {
      cancelled,
      voided,
      ...(await statusOf(context, campaign, period === undefined ? undefined : [period])),
    };
  },
});

function voidUnused({ ledger, clock }: Context, scope: CouponScope, note: string | null): Promise<number> {
  const now = clock.now();
  return ledger.coupons.changeOpen(scope, (record) => {
    const decision = voidCoupon(record, note ?? "the campaign was cancelled", now);
    return decision.ok && stateOf(record.coupon, now) === "open" ? decision.change : null;
  });
}
