import type { CampaignStore } from "../../../pipeline/ledger/campaign-store.ts";
import type { GrantStore } from "../../../pipeline/ledger/grant-store.ts";
import { firestoreAdmission } from "./admission.ts";
import { Changes } from "./changes.ts";
import type { FirestoreErasures } from "./erasure.ts";
import { hashedId } from "./ids.ts";
import type { FirestoreMembers } from "./members.ts";
import type { Tables } from "./tables.ts";

export function firestoreGrants(
  tables: Tables,
  campaigns: CampaignStore,
  members: FirestoreMembers,
  erasures: FirestoreErasures,
): GrantStore {
  const { connection, runs } = tables;
  return {
    ...firestoreAdmission(tables, campaigns, members, erasures),

    openRun: (plan) =>
      Changes.commit(tables, plan.startedAt, async (changes) => {
        const id = hashedId(plan.campaign, plan.period, plan.digest);
        const before = await connection.get(runs, id);
        const run = before
          ? { ...before.value, source: plan.source }
          : { ...plan, id, admitted: 0, nextPage: 0, sealedAt: null, cancelledAt: null };
        changes.transaction.put(runs, id, before, run);
        if (!before) changes.tallies.open(plan.campaign, plan.period);
        return run;
      }),

    async sealRun(id, now) {
      await connection.update(runs, id, (run) => run && { ...run, sealedAt: run.sealedAt ?? now });
    },

    runs: async (campaign, periods) => (await tables.runsOf(campaign, periods)).map(({ value }) => value),
  };
}
