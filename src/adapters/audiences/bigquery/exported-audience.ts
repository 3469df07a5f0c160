import { fieldNamer } from "../../../domain/members/field-names.ts";
import { unreadable } from "../../../domain/members/invalid-value.ts";
import { IchidoError } from "../../../support/errors.ts";
import type { GoogleSettings } from "../../google/settings.ts";
import type { ObjectStore } from "../../google/storage.ts";
import { type AudienceQuery, shardPattern } from "./query.ts";
import { ShardedAudience } from "./shards.ts";
import type { Estimate, Exported } from "./warehouse.ts";

/** Finds the name that the query gives to the member id column. Call it before anything is billed. */
export function idColumnOf(config: GoogleSettings, { columns }: Estimate): string {
  const nameOf = fieldNamer(config.audiences.columns);
  const column = columns.find((each) => nameOf(each) === "member_id");
  if (column !== undefined) return column;
  throw new IchidoError(
    "audience",
    `The audience query has no member_id column; it has ${columns.join(", ")}.`,
  );
}

/** Opens the files of an export, and checks them against the counts that BigQuery reported. */
export async function exportedAudience(
  config: GoogleSettings,
  store: ObjectStore,
  {
    folder,
    query,
    estimate,
    exported,
  }: { folder: string; query: AudienceQuery; estimate: Estimate; exported: Exported },
): Promise<ShardedAudience> {
  const name = shardPattern(folder, query.format);
  const shards = await store.matching(name);
  if (exported.rows > 0 && shards.length !== exported.files) {
    const cause = `BigQuery wrote ${exported.files} files and there are ${shards.length}; query it again (fanout --requery)`;
    throw unreadable(name, undefined, cause);
  }
  const columns = [...new Set(estimate.columns.map(fieldNamer(config.audiences.columns)))];
  const options = { ...config.audiences, encoding: "utf-8", timezone: config.timezone };
  return new ShardedAudience({ name, shards, columns, rows: exported.rows }, options);
}

/** Files that are in Cloud Storage already. */
export async function storedAudience(
  config: GoogleSettings,
  store: ObjectStore,
  pattern: string,
  encoding = config.audiences.encoding,
): Promise<ShardedAudience> {
  const shards = await store.matching(pattern);
  if (shards.length === 0) throw unreadable(pattern, undefined, "there is no such file");
  return new ShardedAudience(
    { name: pattern, shards },
    { ...config.audiences, encoding, timezone: config.timezone },
  );
}
