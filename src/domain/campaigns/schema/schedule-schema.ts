import { z } from "zod";
import { CronTimes } from "../../../support/cron.ts";
import { messageOf } from "../../../support/errors.ts";
import { DAY_MS, duration } from "../../../support/units.ts";

export const DEFAULT_CATCH_UP_MS = 7 * DAY_MS;

const CRON_HINT = 'write minute, hour, day, month and weekday, such as "0 9 * * *"';

function cronProblem(pattern: string): string | null {
  // The library would take text with a colon for a date.
  if (pattern.includes(":")) return CRON_HINT;
  try {
    return new CronTimes(pattern, "UTC").after(0) === null ? "there is no such day" : null;
  } catch (error) {
    return `${CRON_HINT} (${messageOf(error).replace(/^CronPattern: /, "")})`;
  }
}

const cron = z
  .string(CRON_HINT)
  .trim()
  .superRefine((pattern, context) => {
    const message = cronProblem(pattern);
    if (message) context.addIssue({ code: "custom", message });
  })
  .describe("A cron pattern, in the project's time zone.");

const keys = z.strictObject({
  cron,
  until: z.iso.date("write a date such as 2026-12-31").optional().describe("The last day on which it fires."),
  catchUp: duration
    .refine((ms) => ms >= 60_000 && ms <= 31 * DAY_MS, "write from 1m to 31d")
    .prefault(`${DEFAULT_CATCH_UP_MS / DAY_MS}d`)
    .describe("How late a firing may be, after downtime or failures."),
  skipInvalid: z
    .boolean()
    .optional()
    .describe("true: leave out any number of bad rows. false: refuse even one. Default: leave out a few."),
});

export const scheduleSettings = z
  .union([cron, keys])
  .transform((given) => (typeof given === "string" ? keys.parse({ cron: given }) : given))
  .describe("When the campaign is launched over its audience.");
