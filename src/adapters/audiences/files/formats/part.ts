import type { AudienceRow } from "../../../../domain/members/audience.ts";

/** What a format's reader has made of the latest piece of its file. */
export interface Part {
  columns: readonly string[] | undefined;
  rows: AudienceRow[];
}
