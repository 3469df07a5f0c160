import type { AudienceRow } from "../../../../domain/members/audience.ts";

/** The rows in one chunk of a file, and the file's columns if they are known by then. */
export interface ParsedRows {
  columns: readonly string[] | undefined;
  rows: AudienceRow[];
}
