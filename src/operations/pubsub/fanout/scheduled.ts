import { noteJobFailure } from "../../../domain/schedules/decisions.ts";
import { RunCancelledError } from "../../../pipeline/admit/admit.ts";
import type { PipelineContext } from "../../../pipeline/context.ts";
import { storedError } from "../../../pipeline/schedule/fire.ts";
import { type DayRequest, launchDays } from "../../../pipeline/schedule/launch-days.ts";
import { noteLaunched, scheduleOf } from "../../../pipeline/schedule/note-launch.ts";
import { updateSchedule } from "../../../pipeline/schedule/update-schedule.ts";
import type { ExportOptions } from "./export-step.ts";
import type { FanoutName } from "./plan.ts";

type Request = FanoutName & ExportOptions & { step?: string | undefined };

/**
 * Runs a fan-out for each day of the firing that the request names, as a schedule's job does. Any other request
 * is one fan-out. The report is that of the day which is unfinished, or else of the latest day.
 */
export async function asScheduled<Report extends { state: string; invalidRows: number }>(
  context: PipelineContext,
  request: Request,
  fanOut: (day?: DayRequest) => Promise<Report>,
): Promise<Report> {
  const found = request.step === undefined ? await scheduleOf(context, request) : undefined;
  const firing = found?.schedule.firings.find(
    ({ label, state, unsent }) => label === request.period && state !== "skipped" && unsent.length > 0,
  );
  if (!found || !firing) {
    const report = await fanOut();
    if (report.state === "reconciled") await noteLaunched(context, request, report.invalidRows);
    return report;
  }

  const plan = { ...found.plan, skipInvalid: request.skipInvalid || found.plan.skipInvalid };
  const reports: Report[] = [];
  try {
    await launchDays(context, plan, firing, async (day) => {
      request.signal?.throwIfAborted();
      const report = await fanOut(day);
      reports.push(report);
      return report.state === "reconciled" ? report : null;
    });
  } catch (error) {
    if (!(error instanceof RunCancelledError) && !request.signal?.aborted)
      await updateSchedule(context, plan, (schedule) =>
        noteJobFailure(schedule, firing.dueAt, storedError(error)),
      );
    throw error;
  }
  return reports.find(({ state }) => state !== "reconciled") ?? (reports[0] as Report);
}
