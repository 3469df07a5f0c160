import { cohortsWith } from "../../domain/campaigns/cohort.ts";
import type { Delivery } from "../../domain/deliveries/delivery.ts";
import type { Entry, Selection } from "../../pipeline/ledger/record-store.ts";
import type { Context } from "../context.ts";
import { type DeliverOptions, type DeliveryReport, deliver } from "./deliver.ts";
import { checkedSelection } from "./selection.ts";

export interface RevisionReport extends DeliveryReport {
  /** How many deliveries the operation changed. */
  changed: number;
}

/** Changes the chosen deliveries, then delivers in the periods that it touched. */
export async function reviseAndDeliver(
  context: Context,
  selection: Selection,
  decide: (entry: Entry) => Delivery | null,
  options: DeliverOptions,
): Promise<RevisionReport> {
  const { ledger, clock } = context;
  const chosen = await checkedSelection(context, selection);
  const { campaign, period } = chosen;
  const revised = await ledger.records.revise(chosen, decide, clock.now());
  const changed = [...revised.values()].reduce((sum, count) => sum + count, 0);

  // If nothing changed, an earlier call may have stopped before sending everything, so deliver in all selected periods.
  const cohorts = changed > 0 ? [] : await ledger.records.count(campaign, cohortsWith(period));
  const periods = [...revised.keys(), ...cohorts.map((cohort) => cohort.period)];
  return { changed, ...(await deliver(context, { campaign, periods }, options)) };
}
