import { cohortsWith } from "../../../domain/campaigns/cohort.ts";
import type { Chosen, Entry, Selection } from "../../../pipeline/ledger/record-store.ts";
import { slices } from "../../../support/collections.ts";
import { EDITS_PER_COMMIT } from "./changes.ts";
import { entriesOf, type GrantDoc, isIndexed } from "./grant-table.ts";
import { cohortKey, SHARDS } from "./ids.ts";
import { MOST_ALTERNATIVES } from "./table.ts";
import type { Tables } from "./tables.ts";

/** Each state is asked for in every shard. */
const MOST_STATES = Math.floor(MOST_ALTERNATIVES / SHARDS.length);

export const isInRuns = ({ value: { runId } }: GrantDoc, onlyRuns: Selection["onlyRuns"]): boolean =>
  !onlyRuns || runId === null || onlyRuns.includes(runId);

export function chosenEntries(doc: GrantDoc, selection: Chosen): Entry[] {
  if (!("campaign" in selection)) {
    const own = selection.filter(({ grantId }) => grantId === doc.id);
    return entriesOf(doc).filter(({ delivery }) => own.some(({ message }) => message === delivery.message));
  }
  const { period, channel, states, reason } = selection;
  if (period !== undefined && doc.value.period !== period) return [];
  if (!isInRuns(doc, selection.onlyRuns)) return [];
  return entriesOf(doc).filter(
    ({ delivery }) =>
      (channel === undefined || delivery.channel === channel) &&
      (states === undefined || states.includes(delivery.state)) &&
      (reason === undefined || delivery.reason === reason),
  );
}

/** In batches, the grants that may have a chosen delivery. */
export async function* candidateGrants(tables: Tables, selection: Chosen): AsyncGenerator<GrantDoc[]> {
  const { connection, grants, tallies } = tables;
  if (!("campaign" in selection)) {
    const ids = selection.flatMap(({ grantId }) => (/^[0-9A-Za-z]{1,64}$/.test(grantId) ? grantId : []));
    for (const some of slices([...new Set(ids)], EDITS_PER_COMMIT)) yield connection.getSome(grants, some);
    return;
  }
  const { campaign, period, memberId, states } = selection;
  if (memberId !== undefined) {
    const found = await (period === undefined
      ? grants.ofMembers([memberId], campaign)
      : connection.getSome(grants, [grants.idOf(campaign, period, memberId)]));
    yield* slices(found, EDITS_PER_COMMIT);
    return;
  }

  const byState = states && states.length <= MOST_STATES && states.every(isIndexed);
  // Tallies rule out a cohort without reading its grants.
  for (const cohort of await tallies.count(campaign, cohortsWith(period))) {
    if (states && !cohort.tallies.some(({ state }) => states.includes(state))) continue;
    for (let last: GrantDoc | undefined; ; ) {
      const found = await connection.find(grants, (all) => {
        const query = (byState ? all.where("states", "array-contains-any", states) : all)
          .where("shard", "in", SHARDS)
          .where("cohort", "==", cohortKey(campaign, cohort.period))
          .orderBy("order")
          .limit(EDITS_PER_COMMIT);
        return last ? query.startAfter(last.snapshot) : query;
      });
      yield found;
      if (found.length < EDITS_PER_COMMIT) break;
      last = found.at(-1);
    }
  }
}
