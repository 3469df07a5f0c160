import { type AdmissionFacts, applicantsOf, type NewGrant } from "../../../domain/admission/admission.ts";
import { budgetCohorts } from "../../../domain/campaigns/cohort.ts";
import { ownCoupon } from "../../../domain/campaigns/grant.ts";
import type { Grain } from "../../../domain/campaigns/period.ts";
import { priorityOf } from "../../../domain/deliveries/priority.ts";
import { SKIPS_MENDED_BY_AUDIENCE } from "../../../domain/deliveries/remedies.ts";
import { followsStyle } from "../../../domain/members/spellings.ts";
import type { CampaignStore } from "../../../pipeline/ledger/campaign-store.ts";
import type { AdmissionBatch, GrantStore, Run } from "../../../pipeline/ledger/grant-store.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { amendGrants, findGrants } from "./amendments.ts";
import { coolingMembers } from "./cooldowns.ts";
import { openCouponsOf } from "./coupons.ts";
import { lookAlikesUnderLock, type Rivals, searchOf, selectRivals } from "./members.ts";
import { Parameters } from "./parameters.ts";
import { COHORTS_IN_SCOPE, onlyRow, storedPercent } from "./rows.ts";
import { spellNewGrants } from "./spellings.ts";

type FactsWanted = Pick<AdmissionBatch, "campaign" | "cohort" | "applicants"> &
  Partial<AdmissionBatch> & { grain?: Grain | undefined };
type Facts = AdmissionFacts & { cohortId: number; rivals?: Rivals };

const RUN_COLUMNS = `
  r.id::text, r.digest, r.source, r.members, r.invalid_rows as "invalidRows", r.admitted, r.next_page as "nextPage",
  ichido.to_ms(r.started_at) as "startedAt", ichido.to_ms(r.sealed_at) as "sealedAt",
  ichido.to_ms(r.cancelled_at) as "cancelledAt"`;

export function postgresGrants(database: Database, campaigns: CampaignStore): GrantStore {
  // A campaign's grain never changes once it is pinned.
  const grains = new Map<string, Grain | undefined>();
  async function withGrain<Wanted extends { campaign: string }>(
    wanted: Wanted,
  ): Promise<Wanted & { grain: Grain | undefined }> {
    const grain = grains.get(wanted.campaign) ?? (await campaigns.identity(wanted.campaign))?.grain;
    grains.set(wanted.campaign, grain);
    return { ...wanted, grain };
  }

  return {
    async admit(batch, decide) {
      const wanted = await withGrain(batch);
      return database.transaction(async (sql) => {
        const facts = await loadFacts(sql, wanted, { writing: true, withRivals: true });
        facts.lookAlikes = await lookAlikesUnderLock(sql, batch, facts.rivals as Rivals);
        facts.cooling = await coolingMembers(sql, batch, batch.applicants);
        if (batch.reminds)
          facts.reminders = await openCouponsOf(sql.query.bind(sql), batch.reminds, batch.applicants.ids);
        const { admitted, text, values, pasts } = admissionStatement(facts.cohortId, batch, decide(facts));
        if (batch.run || admitted.includes(true)) await sql.query(text, values);
        if (pasts.length > 0)
          await sql.query("select ichido.import_pasts($1, $2)", [facts.cohortId, JSON.stringify(pasts)]);
        return admitted;
      });
    },

    find: (campaign, keys) => findGrants((...request) => database.read(...request), campaign, keys),

    async amend(batch, decide) {
      const { campaign, cohort, urgent, runId } = batch;
      const run = runId === undefined ? {} : { run: { id: runId, page: 0 } };
      const wanted = await withGrain({ campaign, cohort, urgent, ...run, applicants: applicantsOf([]) });
      await database.transaction(async (sql) => {
        const facts = await loadFacts(sql, wanted, { writing: true });
        facts.cooling = await coolingMembers(sql, batch, { texts: [], ...batch.keys });
        if (batch.reminds)
          facts.reminders = await openCouponsOf(sql.query.bind(sql), batch.reminds, batch.keys.ids);
        await amendGrants(sql, batch, (records) => decide(records, facts, 0));
      });
    },

    facts: async (batch) => ({
      ...(await loadFacts(database, await withGrain(batch), { writing: false })),
      cooling: await coolingMembers(database, batch, batch.applicants, database),
    }),

    openRun: (plan) =>
      database.transaction(async (sql) => {
        const { campaign, period } = plan;
        const { cohortId } = await loadFacts(
          sql,
          { campaign, cohort: period, applicants: applicantsOf([]) },
          { writing: true },
        );
        const rows = await sql.query<Run>(
          `insert into ichido.runs as r (cohort_id, digest, source, members, invalid_rows, started_at)
           values ($1, $2, $3, $4, $5, ichido.to_time($6))
           on conflict (cohort_id, digest) do update set source = excluded.source
           returning ${RUN_COLUMNS}`,
          [cohortId, plan.digest, plan.source, plan.members, plan.invalidRows, plan.startedAt],
        );
        return { ...onlyRow(rows), campaign, period };
      }),

    async sealRun(id, now) {
      await database.query(
        "update ichido.runs set sealed_at = ichido.to_time($2) where id = $1 and sealed_at is null",
        [id, now],
      );
    },

    runs: (campaign, periods) =>
      database.read(
        `select campaign.name as campaign, c.period, ${RUN_COLUMNS}
         from ${COHORTS_IN_SCOPE} join ichido.runs r on r.cohort_id = c.id order by r.id desc`,
        [campaign, periods],
      ),
  };
}

async function loadFacts(
  sql: Sql,
  batch: FactsWanted,
  { writing, withRivals }: { writing: boolean; withRivals?: boolean },
): Promise<Facts> {
  const { campaign, cohort, run, urgent = true, applicants, grain } = batch;
  const p = new Parameters();
  const rows = await sql.query<Omit<Facts, "alreadyAdmitted"> & { positions: number[] }>(
    `select ichido.erasure_version(${writing}) as "erasureVersion",
       cohort_id as "cohortId", spent, currency, cancelled, to_json(already_admitted) as positions, stranded
       ${withRivals ? `, ${selectRivals(p, searchOf(batch))}` : ""}
     from ichido.admission_facts(
       ${[campaign, cohort, run?.id, run?.page, urgent, writing].map((value) => p.value(value))},
       ${p.list("text", applicants.ids)},
       ${p.list("text", applicants.periods)}, ${p.value(budgetCohorts(grain, cohort))},
       ${p.value(SKIPS_MENDED_BY_AUDIENCE)}
     )`,
    p.values,
  );
  const { positions, ...facts } = onlyRow(rows);
  return { ...facts, alreadyAdmitted: new Set(positions) };
}

/**
 * Builds the statement that writes a batch. It is not async, so that the grants can be freed while the
 * caller waits for the ledger.
 */
function admissionStatement(
  cohortId: number,
  batch: AdmissionBatch,
  decided: readonly (NewGrant | null)[],
): { admitted: boolean[]; text: string; values: unknown[]; pasts: object[] } {
  const grants = decided.filter((grant) => grant !== null);
  const texts = batch.applicants.texts.filter((_, position) => decided[position]);
  const positions: number[] = [];
  const messages: number[] = [];
  const deliveries: NewGrant["deliveries"] = [];
  grants.forEach((grant, position) => {
    grant.deliveries.forEach((delivery, message) => {
      positions.push(position);
      messages.push(message);
      deliveries.push(delivery);
    });
  });
  const coupons = grants.map(ownCoupon);
  const { snapshotId, run, urgent, now } = batch;
  const p = new Parameters();
  const ids = batch.applicants.ids.filter((_, position) => decided[position]);
  // Ids that must be noted one by one would slow a launch, so they wait until somebody looks for them.
  const spells = ids.length > 0 && (!run || ids.every(followsStyle));
  const text = `select ${spells ? spellNewGrants(p, cohortId, ids) : ""} from ichido.commit_admission(
       ${[cohortId, snapshotId, run?.id, run?.page, urgent, now, coupons.find(Boolean)?.currency].map((value) => p.value(value))},
       ${p.list("text", ids)},
       ${p.column("text", grants, ({ period }) => period)},
       ${p.list("text", texts)},
       ${p.column("text", coupons, (coupon) => coupon?.code)},
       ${p.column("bigint", coupons, (coupon) => coupon?.amount)},
       ${p.column("float8", coupons, (coupon) => coupon?.expiresAt)},
       ${p.column("text", grants, ({ variant }) => variant)},
       ${p.column("smallint", coupons, (coupon) => storedPercent(coupon?.percent))},
       ${p.column("bigint", coupons, (coupon) => coupon?.minSpend)},
       ${p.column("text", coupons, (coupon) => coupon?.closed)},
       ${p.column("bigint", grants, ({ coupon }) => coupon?.ofGrant)},
       ${p.list("int", positions)},
       ${p.list("smallint", messages)},
       ${p.column("text", deliveries, ({ channel }) => channel)},
       ${p.column("ichido.delivery_state", deliveries, ({ state }) => state)},
       ${p.column("text", deliveries, ({ reason }) => reason)},
    ${p.column("float8", deliveries, ({ dueAt }) => dueAt)},
    ${p.column("smallint", deliveries, ({ dueAt, reason }) => priorityOf({ urgent, dueAt, reason, uncertainSince: null }))}
     )`;
  const pasts = grants.flatMap(({ past, coupon }, position) =>
    past ? { ...past, reissuedAt: coupon?.reissuedAt, fromLast: grants.length - position } : [],
  );
  return { admitted: decided.map(Boolean), text, values: p.values, pasts };
}
