import { cohortsWith } from "../../domain/campaigns/cohort.ts";
import type { Selection } from "../../pipeline/ledger/record-store.ts";
import type { Context } from "../context.ts";
import { type DeliverOptions, type DeliveryReport, deliver } from "./deliver.ts";

export interface RevisionReport extends DeliveryReport {
  /** How many deliveries the operation changed. */
  changed: number;
}

/** Delivers in the periods in which an operation changed deliveries. `revised` has the count for each. */
export async function deliverRevised(
  context: Context,
  { campaign, period }: Selection,
  revised: ReadonlyMap<string, number>,
  options: DeliverOptions,
): Promise<RevisionReport> {
  const changed = [...revised.values()].reduce((sum, count) => sum + count, 0);
  // If nothing changed, an earlier call may have stopped before sending everything, so deliver in all selected periods.
  const cohorts = changed > 0 ? [] : await context.ledger.records.count(campaign, cohortsWith(period));
  const periods = [...revised.keys(), ...cohorts.map((cohort) => cohort.period)];
  return { changed, ...(await deliver(context, { campaign, periods }, options)) };
}
