import { applicantsOf } from "../../domain/admission/admission.ts";
import { cohortsWith } from "../../domain/campaigns/cohort.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { isStranded } from "../../domain/deliveries/remedies.ts";
import { isBudgetUsedUp } from "../../domain/mending/prospects.ts";
import type { PipelineContext } from "../context.ts";

/** The most member ids that are held in memory. */
const MOST_LISTED = 100_000;

/**
 * Who in a period may need mending: a set that is usually small, or "many" if it is cheaper to ask about each of
 * the audience's members. It keeps the repeat of a large launch from looking everybody up.
 */
export async function strandedMembers(
  { ledger }: PipelineContext,
  snapshot: Snapshot,
  period: string,
  audienceSize: number,
): Promise<ReadonlySet<string> | "many"> {
  const { campaign } = snapshot;
  const cohorts = await ledger.records.count(campaign, cohortsWith(period));
  let tallies = cohorts.flatMap((cohort) => cohort.tallies).filter(isStranded);
  if (tallies.some(({ reason }) => reason === "over_budget")) {
    const { spent } = await ledger.grants.facts({ campaign, cohort: period, applicants: applicantsOf([]) });
    if (isBudgetUsedUp(snapshot, spent)) tallies = tallies.filter(({ reason }) => reason !== "over_budget");
  }
  if (tallies.reduce((sum, { count }) => sum + count, 0) > Math.min(audienceSize, MOST_LISTED)) return "many";

  const ids = new Set<string>();
  const kinds = new Map(tallies.map((tally) => [`${tally.state} ${tally.reason}`, tally]));
  for (const { state, reason } of kinds.values()) {
    const selection = { campaign, period, states: [state], reason: reason ?? undefined };
    for await (const entries of ledger.records.entries(selection))
      for (const { grant } of entries) ids.add(grant.member.member_id);
  }
  return ids;
}
