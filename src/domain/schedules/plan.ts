import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { type Config, campaignNamed, hasAudience } from "../../app/config/load.ts";
import { variesByDate } from "../../operations/launches/open-audience.ts";
import { CronTimes } from "../../support/cron.ts";
import type { Problem } from "../../support/problems.ts";
import { isoTime } from "../../support/time.ts";
import { DEFAULT_CATCH_UP_MS } from "../campaigns/schema/schedule-schema.ts";
import { endOf } from "../campaigns/schema/timing-schema.ts";

/** What the config says about launching one campaign by the clock. */
export interface SchedulePlan {
  campaign: string;
  /** Null if only triggers launch it. */
  times: CronTimes | null;
  catchUpMs: number;
  skipInvalid: boolean;
  /** The first moment at which nothing is launched any more. */
  endsAt: number;
  /** Of firings with the same key, the latest does the work of all. */
  keyOf(dueAt: number): string;
}

export function planOf(config: Config, campaign: string): SchedulePlan {
  const { timezone: zone } = config;
  const { schedule, audience, coupon, sendBy } = campaignNamed(config, campaign);
  const ends = [schedule?.until, sendBy, coupon?.validUntil].flatMap((end) => (end ? endOf(end, zone) : []));
  return {
    campaign,
    times: schedule ? new CronTimes(schedule.cron, zone) : null,
    catchUpMs: schedule?.catchUp ?? DEFAULT_CATCH_UP_MS,
    skipInvalid: schedule?.skipInvalid ?? false,
    endsAt: Math.min(...ends),
    // After a week of downtime, each day's birthdays are owed; one fixed list is not owed seven coupons at once.
    keyOf: variesByDate(audience) ? (dueAt) => isoTime(dueAt, zone).slice(0, 10) : () => "",
  };
}

/** The plans of the campaigns that have an audience of their own. */
export function plansOf(config: Config): SchedulePlan[] {
  return Object.entries(config.campaigns).flatMap(([name, campaign]) =>
    hasAudience(campaign) ? [planOf(config, name)] : [],
  );
}

/** Schedules that could never fire. */
export function scheduleProblems(config: Config): Problem[] {
  return Object.entries(config.campaigns).flatMap(([name, campaign]) => {
    if (!campaign.schedule) return [];
    const path = ["campaigns", name, "schedule"];
    if (!hasAudience(campaign))
      return [{ path, message: "it has nobody to reach; give the campaign an audience" }];
    if (!worksOnlyInRequests(config)) return [];
    return [
      { path, message: `no timer runs under google.mode: push; have Cloud Scheduler call /triggers/${name}` },
    ];
  });
}
