import {
  exportedAudience,
  idColumnOf,
  storedAudience,
} from "../../../adapters/audiences/bigquery/exported-audience.ts";
import type { ShardedAudience } from "../../../adapters/audiences/bigquery/shards.ts";
import { type JobName, Warehouse } from "../../../adapters/audiences/bigquery/warehouse.ts";
import type { GoogleContext } from "../google-context.ts";
import type { Manifest } from "./manifest.ts";
import type { FanoutPlan } from "./plan.ts";

export interface SourceOptions {
  /** Run the query again even though an export of it exists. */
  requery?: boolean | undefined;
  signal?: AbortSignal | undefined;
}

export interface Source {
  audience: ShardedAudience;
  job: Manifest["job"];
  /** Known beforehand only for a query. */
  rows?: number;
}

/** The plan's rows in Cloud Storage. A query is billed once, however many processes ask for it. */
export async function openSource(
  googleContext: GoogleContext,
  plan: FanoutPlan,
  { requery, signal }: SourceOptions,
): Promise<Source> {
  const { config, clock } = googleContext;
  const { source: query } = plan;
  const store = await googleContext.store();
  if (typeof query === "string") return { audience: await storedAudience(config, store, query), job: null };

  const warehouse = new Warehouse(config, clock);
  const estimate = await warehouse.estimate(query);
  idColumnOf(config, estimate);
  // A job's id can never be used again, so each try has a number, and a folder that holds no older shards.
  const jobNamed = (number: number): JobName => ({
    id: `ichido_${plan.key}_${number}`,
    location: estimate.location,
  });
  let tries = 0;
  let reusable = false;
  for (;;) {
    const state = await warehouse.stateOf(jobNamed(tries + 1));
    if (state === "absent") break;
    tries++;
    reusable = state === "usable" && !requery;
  }
  const number = reusable ? tries : tries + 1;
  const folder = `${plan.folder}/export-${number}`;
  const exported = await warehouse.export(jobNamed(number), query, folder, signal);
  return {
    audience: await exportedAudience(config, store, { folder, query, estimate, exported }),
    job: { id: exported.jobId, bytesBilled: exported.bytesBilled },
    rows: exported.rows,
  };
}
