import type { Gauge } from "prom-client";
import type { Context } from "../../operations/context.ts";
import { listSchedules } from "../../operations/schedules/list-schedules.ts";
import { DAY_MS } from "../../support/units.ts";

type AddGauge = (name: string, labelNames: string[], help: string) => Gauge;

export async function addScheduleGauges(context: Context, gauge: AddGauge): Promise<void> {
  const failing = gauge("ichido_schedule_failing", ["campaign"], "1 while a scheduled launch has failed.");
  const skipped = gauge(
    "ichido_schedule_skipped_days",
    ["campaign"],
    "Days that were given up in the last 24 hours and are still unsent.",
  );
  const badRows = gauge("ichido_schedule_bad_rows", ["campaign"], "Bad rows that recent firings left out.");
  // A shop may decide not to send a lost day, and its alert must end even then.
  const recently = context.clock.now() - DAY_MS;
  for (const report of await listSchedules.run(context)) {
    const { campaign, lastError, lostDays } = report;
    failing.labels(campaign).set(lastError ? 1 : 0);
    skipped.labels(campaign).set(lostDays.filter(({ since }) => Date.parse(since) > recently).length);
    badRows.labels(campaign).set(report.badRows.count);
  }
}
