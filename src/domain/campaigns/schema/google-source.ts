import { z } from "zod";
import { byteSize } from "./byte-size.ts";

export const bigQueryAudience = z.strictObject({
  bigquery: z.strictObject({
    query: z
      .string()
      .trim()
      .min(1, "fill it in")
      .describe("One SELECT with a member_id column. It may use @period, @run_date and @timezone."),
    format: z.enum(["json", "csv"]).default("json").describe("CSV is smaller, but all its values are text."),
    maxBytesBilled: byteSize.optional().describe("Overrides google.bigquery.maxBytesBilled."),
  }),
});

export type BigQueryAudience = z.output<typeof bigQueryAudience>;

/** A query, or a gs:// URL in which `*` stands for any run of characters. */
export type GoogleSource = BigQueryAudience | string;

export function isGoogleSource(source: unknown): source is GoogleSource {
  if (typeof source === "string") return source.startsWith("gs://");
  return typeof source === "object" && source !== null && "bigquery" in source;
}
