import { z } from "zod";
import { duration } from "../../../support/units.ts";
import type { BirthdayRule } from "../../members/birthdays.ts";
import { fieldName } from "../../members/field-names.ts";
import { type SqlSource, selectStatement, shopUrl, usesParameter } from "../../members/sql-settings.ts";
import type { GoogleSource } from "./google-source.ts";
import { type BigQueryAudience, bigQueryAudience, isGoogleSource } from "./google-source.ts";

/** Text is a path or a gs:// URL. */
export type AudienceSource = string | (SourceWithOptions & { cover?: (typeof COVERS)[number] });

type SourceWithOptions = BigQueryAudience | (({ file: string } | SqlSource) & { birthday?: BirthdayRule });

const COVERS = ["day", "month", "none"] as const;

const HINT = "give one of: file; database and query; bigquery";
const file = z.string(HINT).min(1, HINT).describe("A path from the config's folder, or a gs:// URL.");

const keys = z.strictObject({
  file: file.optional(),
  database: shopUrl.optional(),
  query: selectStatement
    .optional()
    .describe("Returns member_id and any other fields. $1 is the period, $2 the due date."),
  timeout: duration.prefault("10m").describe("The longest wait for the query's next rows."),
  bigquery: bigQueryAudience.shape.bigquery.optional(),
  birthday: z
    .enum(["day", "month"])
    .optional()
    .describe("Keeps those whose birthday is on the due day, or in its month."),
  birthdayField: z
    .string()
    .min(1)
    .overwrite(fieldName)
    .optional()
    .describe("Default: birthday, or a like name."),
  cover: z
    .enum(COVERS)
    .optional()
    .describe(
      "Whether a firing also launches each day or month since the last. Default: as the audience uses the date.",
    ),
});

function sourceOf(given: z.output<typeof keys>, context: z.RefinementCtx): AudienceSource {
  const { file, database, query, timeout, bigquery, birthday: on, birthdayField: field } = given;
  const refuse = (message: string, ...path: string[]): never => {
    context.addIssue({ code: "custom", path, message });
    return z.NEVER;
  };
  if ([file, database ?? query, bigquery].filter(Boolean).length !== 1) return refuse(HINT);
  if (field && !on)
    return refuse("it has no effect without birthday: day or birthday: month", "birthdayField");
  if (bigquery) return on ? refuse("pick birthdays in the query, with @run_date", "birthday") : { bigquery };
  if (file) return on ? { file, birthday: { on, field } } : file;
  if (!database || !query) return refuse("give database and query together");
  return { database, query, timeout, ...(on && { birthday: { on, field } }) };
}

function withCover(given: z.output<typeof keys>, context: z.RefinementCtx): AudienceSource {
  const { cover } = given;
  const source = sourceOf(given, context);
  if (!cover || source === z.NEVER) return source;
  if (typeof source === "object" && variesByDate(source)) return { ...source, cover };
  const message = "it has no effect, because this audience does not depend on the date";
  context.addIssue({ code: "custom", path: ["cover"], message });
  return z.NEVER;
}

export const audienceSettings = z
  .union([file, keys])
  .transform((given, context) => (typeof given === "string" ? given : withCover(given, context)))
  .describe("Whom schedules and triggers reach, and `send` without --audience.");

/** Whether the members can differ by period or day. If so, a later launch cannot replace an earlier one. */
export function variesByDate(source: AudienceSource | undefined): boolean {
  if (typeof source !== "object") return false;
  if ("bigquery" in source) return /@(?:period|run_date)\b/i.test(source.bigquery.query);
  return (
    "birthday" in source ||
    ("query" in source && (usesParameter(source.query, 1) || usesParameter(source.query, 2)))
  );
}

export const birthdayRuleOf = (source: AudienceSource | undefined): BirthdayRule | undefined =>
  typeof source === "object" && "birthday" in source ? source.birthday : undefined;

/** The source without the options that stand beside a file's path. */
export const withoutOptions = (
  source: AudienceSource | undefined,
): Exclude<AudienceSource, { file: string }> | undefined =>
  typeof source === "object" && "file" in source ? source.file : source;

/** The source, if it is on Google Cloud. */
export function googleSourceOf(source: AudienceSource | undefined): GoogleSource | undefined {
  const bare = withoutOptions(source);
  return isGoogleSource(bare) ? bare : undefined;
}
