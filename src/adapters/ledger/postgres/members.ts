import type { LookAlikes } from "../../../domain/admission/admission.ts";
import { admittedLookAlikes } from "../../../domain/admission/look-alikes.ts";
import { EVENTS_COHORT } from "../../../domain/campaigns/cohort.ts";
import { memberKey } from "../../../domain/members/same-member.ts";
import {
  isStyle,
  possibleLookAlikes,
  type Spelling,
  styleHeadingsOf,
} from "../../../domain/members/spellings.ts";
import type { Evidence, MemberGrant } from "../../../domain/members/two-people.ts";
import type { AdmissionBatch } from "../../../pipeline/ledger/grant-store.ts";
import type { MemberStore } from "../../../pipeline/ledger/member-store.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { membersAtAddresses } from "./address-search.ts";
import { Parameters } from "./parameters.ts";
import { GRANTS_OF_MEMBERS, onlyRow } from "./rows.ts";
import {
  type CohortProgress,
  grantSpellings,
  isBehind,
  optOutSpellings,
  spellCohorts,
  spellNextGrants,
} from "./spellings.ts";

type Batch = Pick<AdmissionBatch, "campaign" | "cohort" | "applicants" | "run">;

interface Search extends Omit<Batch, "applicants"> {
  ids: readonly string[];
}

export const searchOf = ({ applicants: { ids }, ...batch }: Batch): Search => ({ ...batch, ids });

/** The result of `ichido.rivals`. */
export interface Rivals {
  cohorts: CohortProgress[];
  styles: Spelling[];
}

export function postgresMembers(database: Database): MemberStore {
  const reading: Sql = { query: (...statement) => database.read(...statement) };
  return {
    ...evidenceIn(reading),

    async spellings(source, headings) {
      if (source === "opt_outs") return optOutSpellings(database, headings);
      const behind = await database.read<CohortProgress>(
        "select * from ichido.spelling_progress where spelled < grants",
      );
      await spellCohorts(database, behind);
      return grantSpellings(reading, headings);
    },

    lookAlikes: async (batch) =>
      lookAlikesIn(reading, batch, await spelledRivals(reading, searchOf(batch), database)),

    async addPairs(pairs) {
      await database.query(
        `insert into ichido.member_pairs
         select pair->>side, pair->>(1 - side) from json_array_elements($1) as pair, generate_series(0, 1) as side
         order by 1, 2 on conflict do nothing`,
        [JSON.stringify(pairs)],
      );
    },

    atAddresses: (addresses) => membersAtAddresses(database, addresses),
  };
}

/** For an admission, whose transaction holds the campaign's lock and has read `selectRivals` under it. */
export async function lookAlikesUnderLock(sql: Sql, batch: Batch, rivals: Rivals): Promise<LookAlikes> {
  return lookAlikesIn(sql, batch, await spelled(sql, searchOf(batch), rivals));
}

/**
 * The result of `possibleLookAlikes` among a campaign's grants of all periods. `unlocked` is the database, unless `sql`
 * is a transaction that holds the campaign's lock.
 */
export async function lookAlikesInAnyPeriod(
  sql: Sql,
  { campaign, ids }: { campaign: string; ids: readonly string[] },
  unlocked?: Database,
): Promise<Map<string, string[]>> {
  const search = { campaign, cohort: EVENTS_COHORT, ids };
  return possibleAmong(sql, await spelledRivals(sql, search, unlocked), ids);
}

/** SQL for the `Rivals` of these ids. */
export const selectRivals = (p: Parameters, { campaign, cohort, run, ids }: Search): string =>
  `ichido.rivals(${[campaign, cohort, run?.id].map((value) => p.value(value))}, ${p.list("text", styleHeadingsOf(ids.map(memberKey)))})`;

async function rivalsOf(sql: Sql, search: Search): Promise<Rivals> {
  const p = new Parameters();
  return onlyRow(await sql.query<{ rivals: Rivals }>(`select ${selectRivals(p, search)}`, p.values)).rivals;
}

/** The rivals with the styles of all their grants. Without `unlocked`, `sql` holds the campaign's lock. */
async function spelled(sql: Sql, search: Search, rivals: Rivals, unlocked?: Database): Promise<Rivals> {
  if (!rivals.cohorts.some(isBehind)) return rivals;
  if (unlocked) await spellCohorts(unlocked, rivals.cohorts);
  for (const cohort of rivals.cohorts) while (isBehind(cohort)) await spellNextGrants(sql, cohort);
  return rivalsOf(sql, search);
}

async function spelledRivals(sql: Sql, search: Search, unlocked?: Database): Promise<Rivals> {
  return spelled(sql, search, await rivalsOf(sql, search), unlocked);
}

async function possibleAmong(
  sql: Sql,
  { cohorts: [rival], styles }: Rivals,
  ids: readonly string[],
): Promise<Map<string, string[]>> {
  if (!rival) return new Map();
  return possibleLookAlikes(
    async (headings) =>
      headings.every((heading) => isStyle({ heading }))
        ? styles
        : grantSpellings(sql, headings, rival.campaignId),
    ids,
  );
}

async function lookAlikesIn(sql: Sql, { applicants, run }: Batch, rivals: Rivals): Promise<LookAlikes> {
  const campaignId = rivals.cohorts[0]?.campaignId;
  if (campaignId === undefined) return new Map();
  const possible = await possibleAmong(sql, rivals, applicants.ids);
  return admittedLookAlikes(
    {
      ...evidenceIn(sql),
      async grantsAt(keys) {
        const p = new Parameters();
        const rows = await sql.query<{ position: number; runId: string | null }>(
          `select position::int - 1 as position, g.run_id::text as "runId"
           from unnest(
             ${p.column("text", keys, ({ memberId }) => memberId)}, ${p.column("text", keys, ({ period }) => period)}
           ) with ordinality as k (member_id, period, position), lateral (
             select run_id from ichido.grants
             where campaign_id = ${p.value(campaignId)} and member_id = k.member_id and period = k.period limit 1
           ) g`,
          p.values,
        );
        const found = new Map(rows.map((row) => [row.position, row]));
        return keys.map((_, position) => found.get(position));
      },
    },
    possible,
    applicants,
    run?.id,
  );
}

export function evidenceIn(sql: Sql): Evidence {
  return {
    async grantsOf(memberIds) {
      const rows = await sql.query<Omit<MemberGrant, "member"> & { member: string }>(
        `select campaign.name as campaign, g.period, g.run_id::text as "runId", g.member from ${GRANTS_OF_MEMBERS}`,
        [memberIds],
      );
      return rows.map((row) => ({ ...row, member: JSON.parse(row.member) }));
    },

    async pairsOf(memberIds) {
      const rows = await sql.query<{ member_id: string; other_id: string }>(
        "select member_id, other_id from ichido.member_pairs where member_id = any ($1)",
        [memberIds],
      );
      return rows.map((row) => [row.member_id, row.other_id]);
    },
  };
}
