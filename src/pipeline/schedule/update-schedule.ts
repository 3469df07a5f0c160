import { commandFor } from "../../domain/schedules/by-hand.ts";
import { readSchedule } from "../../domain/schedules/coverage.ts";
import { lostDays, withCurrentBadRows } from "../../domain/schedules/left-out.ts";
import type { SchedulePlan } from "../../domain/schedules/plan.ts";
import { NEVER_FIRED, type Schedule } from "../../domain/schedules/state.ts";
import type { PipelineContext } from "../context.ts";

/** Commits a decision about a schedule, and logs each firing that it skipped and each day that it lost. */
export async function updateSchedule(
  context: PipelineContext,
  plan: SchedulePlan,
  decide: (schedule: Schedule) => Schedule,
): Promise<Schedule> {
  let before = NEVER_FIRED;
  let after = NEVER_FIRED;
  await context.ledger.schedules.update(plan.campaign, (stored) => {
    before = readSchedule(plan, stored);
    after = withCurrentBadRows(plan, decide(before), context.clock.now());
    return after;
  });
  logLosses(context, plan, before, after);
  return after;
}

function logLosses(
  { logger, clock }: PipelineContext,
  plan: SchedulePlan,
  before: Schedule,
  after: Schedule,
): void {
  const { campaign } = plan;
  for (const { dueAt, label: due, skippedBecause: reason } of after.firings) {
    if (reason && !before.firings.some((firing) => firing.dueAt === dueAt && firing.skippedBecause))
      logger.warn({ campaign, due, reason }, "A scheduled launch was skipped");
  }
  const now = clock.now();
  const named = new Set(lostDays(plan, before, now).map(({ day }) => day));
  for (const lost of lostDays(plan, after, now)) {
    if (!named.has(lost.day))
      logger.warn({ campaign, day: lost.day, command: commandFor(plan, lost) }, "A schedule lost a day");
  }
}
