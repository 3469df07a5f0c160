import type { SchedulePlan } from "./plan.ts";

/** The command that launches one day of a schedule, under the period that its firing would have used. */
export function commandFor(
  { campaign, once, fansOut }: SchedulePlan,
  { day, label }: { day: string; label: string },
): string {
  const period = once === "event" ? label : day;
  // Without --requery, a second try would use the export of the first, and not see mended rows.
  return `ichido ${fansOut ? "fanout" : "send"} ${campaign} --period ${period}${fansOut ? " --requery" : ""}`;
}
