import { plansOf } from "../../domain/schedules/plan.ts";
import { type Firing, isOpen, NEVER_FIRED } from "../../domain/schedules/state.ts";
import { isoTime } from "../../support/time.ts";
import { VIEWERS } from "../actor.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";

export interface FiringReport
  extends Pick<Firing, "state" | "triggered" | "failures" | "error" | "skippedBecause"> {
  due: string;
  retryAt: string | null;
}

export interface ScheduleReport {
  campaign: string;
  /** Null for a campaign that only triggers have launched. */
  cron: string | null;
  /** The due time of the latest firing that was launched to the end. */
  last: string | null;
  /** Null once the campaign has ended. */
  next: string | null;
  /** The latest failure that is still being retried, or that no success has followed. */
  lastError: string | null;
  /** The recent ones, newest first. */
  firings: FiringReport[];
}

/** Each campaign that has a schedule or has been triggered. Times are in the project's zone. */
export const listSchedules = operation({
  name: "listSchedules",
  roles: VIEWERS,
  audit: false,
  async run(context: Context): Promise<ScheduleReport[]> {
    const { config, campaigns, ledger, clock } = context;
    const plans = plansOf(context);
    if (plans.length === 0) return [];
    const states = await ledger.schedules.all();
    const time = (ms: number | null | undefined): string | null => (ms ? isoTime(ms, config.timezone) : null);

    return plans.flatMap(({ campaign, times, endsAt }) => {
      const firings = (states.get(campaign) ?? NEVER_FIRED).firings.toReversed();
      if (!times && firings.length === 0) return [];
      const last = firings.find(({ state }) => state === "fired")?.dueAt;
      const next = times?.after(clock.now());
      const failing = firings.find(
        (firing) => firing.error && (isOpen(firing) || firing.dueAt > (last ?? 0)),
      );
      return {
        campaign,
        cron: campaigns.find(campaign)?.definition.schedule?.cron ?? null,
        last: time(last),
        next: next && next < endsAt ? time(next) : null,
        lastError: failing?.error ?? null,
        firings: firings.map(({ dueAt, state, triggered, failures, error, skippedBecause, notBefore }) => ({
          due: isoTime(dueAt, config.timezone),
          state,
          triggered,
          failures,
          error,
          skippedBecause,
          retryAt: state === "waiting" ? time(notBefore) : null,
        })),
      };
    });
  },
});
