import type { ScheduleReport } from "../../../operations/schedules/list-schedules.ts";
import { plural } from "../print.ts";

export function describeSchedule({ last, next, lastError, lostDays, badRows }: ScheduleReport): string[] {
  return [
    `Schedule: last fired ${last ?? "never"}${next ? `, next ${next}` : ""}`,
    ...(lastError ? [`  Failing: ${lastError}`] : []),
    ...(lostDays.length > 0
      ? [`  ${plural(lostDays.length, "day was", "days were")} never launched. To send by hand:`]
      : []),
    ...lostDays.map(({ command }) => `    ${command}`),
    ...describeBadRows(badRows),
  ];
}

function describeBadRows({ count, rows, reread }: ScheduleReport["badRows"]): string[] {
  if (count === 0) return [];
  const commands = new Set(rows.map(({ command }) => `    ${command}`));
  return [
    `  ${plural(count, "bad row was", "bad rows were")} left out:`,
    ...rows.map(
      ({ day, line, memberId, problem }) =>
        `    ${day}, line ${line}${memberId === null ? "" : `, member ${JSON.stringify(memberId)}`}: ${problem}`,
    ),
    ...(count > rows.length ? [`    and ${count - rows.length} more`] : []),
    ...(reread
      ? ["  A member whose row is mended within the catch-up time is sent to automatically."]
      : ["  After mending the rows, send to these members with:", ...commands]),
  ];
}
