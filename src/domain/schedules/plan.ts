import { CronTimes } from "../../support/cron.ts";
import { isoTime } from "../../support/time.ts";
import { variesByDate } from "../campaigns/schema/audience-schema.ts";
import { hasAudience } from "../campaigns/schema/campaign-schema.ts";
import { DEFAULT_CATCH_UP_MS } from "../campaigns/schema/schedule-schema.ts";
import { endOf } from "../campaigns/schema/timing-schema.ts";
import type { Campaign, Project } from "../campaigns/source.ts";
import { allCampaigns } from "../campaigns/source.ts";

/** What the config says about launching one campaign by the clock. */
export interface SchedulePlan {
  campaign: string;
  /** Null if only triggers launch it. */
  times: CronTimes | null;
  catchUpMs: number;
  skipInvalid: boolean;
  /** The first moment at which nothing is launched any more. */
  endsAt: number;
  /** If several firings have the same key, only the latest one is launched. */
  keyOf(dueAt: number): string;
}

export function schedulePlanOf({ name: campaign, definition }: Campaign, zone: string): SchedulePlan {
  const { schedule, audience, coupon, sendBy } = definition;
  const ends = [schedule?.until, sendBy, coupon?.validUntil].flatMap((end) => (end ? endOf(end, zone) : []));
  return {
    campaign,
    times: schedule ? new CronTimes(schedule.cron, zone) : null,
    catchUpMs: schedule?.catchUp ?? DEFAULT_CATCH_UP_MS,
    skipInvalid: schedule?.skipInvalid ?? false,
    endsAt: Math.min(...ends),
    // After a week of downtime, each day's birthday list is launched, but a fixed list is launched only once.
    keyOf: variesByDate(audience) ? (dueAt) => isoTime(dueAt, zone).slice(0, 10) : () => "",
  };
}

/** Parsing a cron pattern is slow, and a scheduler asks every few seconds. */
const plans = new WeakMap<Campaign, SchedulePlan>();

/** The plans of the campaigns that have an audience of their own. */
export function plansOf({ config, campaigns }: Project): SchedulePlan[] {
  return allCampaigns(campaigns)
    .filter(({ definition }) => hasAudience(definition))
    .map((campaign) => {
      const plan = plans.get(campaign) ?? schedulePlanOf(campaign, config.timezone);
      plans.set(campaign, plan);
      return plan;
    });
}
