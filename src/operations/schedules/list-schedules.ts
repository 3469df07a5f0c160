import type { ListedRow } from "../../domain/schedules/bad-rows.ts";
import { commandFor } from "../../domain/schedules/by-hand.ts";
import { readSchedule } from "../../domain/schedules/coverage.ts";
import { labelOn } from "../../domain/schedules/days.ts";
import { lostDays, withCurrentBadRows } from "../../domain/schedules/left-out.ts";
import { plansOf, type SchedulePlan } from "../../domain/schedules/plan.ts";
import type { Firing } from "../../domain/schedules/state.ts";
import { isoTime } from "../../support/time.ts";
import { VIEWERS } from "../actor.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";

export interface FiringReport
  extends Pick<Firing, "state" | "triggered" | "failures" | "error" | "skippedBecause"> {
  due: string;
  retryAt: string | null;
  /** The earlier days that it also stands for. */
  covers: string[];
}

interface ByHand {
  day: string;
  /** The command that launches this day by hand. */
  command: string;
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
  /** The days that were never launched, oldest first, each with the time at which it was given up. */
  lostDays: (ByHand & { since: string })[];
  /** The rows that recent launches left out. A row that is bad on several days is listed once. */
  badRows: {
    /** At least this many. */
    count: number;
    /** The first few of each day. */
    rows: (ByHand & ListedRow)[];
    /** Whether mended rows are sent without the command. */
    reread: boolean;
  };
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

    const now = clock.now();

    return plans.flatMap((plan) => {
      const { campaign, times, endsAt } = plan;
      const schedule = withCurrentBadRows(plan, readSchedule(plan, states.get(campaign) ?? null), now);
      const firings = schedule.firings.toReversed();
      if (!times && firings.length === 0) return [];
      const last = firings.find(
        ({ state, unsent }) => state === "fired" || (state === "launching" && unsent.length === 0),
      )?.dueAt;
      const next = times?.after(now);
      const failing = firings.find(
        ({ error, unsent, state, dueAt }) =>
          error && unsent.length > 0 && (state !== "skipped" || dueAt > (last ?? 0)),
      );
      return {
        campaign,
        cron: campaigns.find(campaign)?.definition.schedule?.cron ?? null,
        last: time(last),
        next: next && next < endsAt ? time(next) : null,
        lastError: failing?.error ?? null,
        lostDays: lostDays(plan, schedule, now).map((lost) => ({
          day: lost.day,
          since: isoTime(lost.since, config.timezone),
          command: commandFor(plan, lost),
        })),
        badRows: badRowsReport(plan, firings, now),
        firings: firings.map(
          ({ dueAt, state, triggered, failures, error, skippedBecause, notBefore, covers }) => ({
            due: isoTime(dueAt, config.timezone),
            state,
            triggered,
            failures,
            error,
            skippedBecause,
            retryAt: state === "waiting" ? time(notBefore) : null,
            covers,
          }),
        ),
      };
    });
  },
});

function badRowsReport(
  plan: SchedulePlan,
  newestFirst: readonly Firing[],
  now: number,
): ScheduleReport["badRows"] {
  const listed = new Map<string, ByHand & ListedRow>();
  let count = 0;
  for (const { label, badRows } of newestFirst) {
    for (const { day, rows, count: ofDay } of badRows) {
      const command = commandFor(plan, { day, label: labelOn(day, label, plan.zone) });
      for (const row of rows) {
        const key = JSON.stringify([row.memberId ?? row.line, row.problem]);
        if (!listed.has(key)) listed.set(key, { ...row, day, command });
      }
      count = Math.max(count, ofDay, listed.size);
    }
  }
  const reread =
    plan.rereads && newestFirst.some(({ badRows, giveUpAt }) => badRows.length > 0 && now < giveUpAt);
  return { count, rows: [...listed.values()], reread };
}
