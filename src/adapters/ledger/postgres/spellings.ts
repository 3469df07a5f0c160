import { memberIdsOf } from "../../../domain/consent/opt-out.ts";
import { type Spelling, spellingsOf } from "../../../domain/members/spellings.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { LONG_TIMEOUT } from "../../postgres/deadline.ts";
import { Parameters } from "./parameters.ts";

/** A row of `ichido.spelling_progress`: a cohort, and how many of its grants have their spellings noted. */
export interface CohortProgress {
  id: number;
  campaignId: number;
  grants: number;
  spelled: number;
}

/** Stands for a campaign's id where the spellings are those of opt-outs. */
const OPT_OUTS = 0;
const IDS_PER_READ = 20_000;

export const isBehind = ({ grants, spelled }: CohortProgress): boolean => spelled < grants;

/** Notes the spellings of a cohort's next grants. The caller holds the campaign's lock. */
export async function spellNextGrants(sql: Sql, cohort: CohortProgress): Promise<void> {
  const end = Math.min(cohort.grants, cohort.spelled + IDS_PER_READ);
  const [row] = await sql.query<{ ids: string | null }>(
    `select string_agg(member_id, E'\\n') as ids from ichido.grants
     where id >= (select first_grant_id + $2 from ichido.cohorts where id = $1)
       and id < (select first_grant_id + $3 from ichido.cohorts where id = $1)`,
    [cohort.id, cohort.spelled, end],
  );
  const p = new Parameters();
  await sql.query(
    `insert into ichido.spelled_cohorts as s select ${p.value(cohort.id)}, ${p.value(end)}
     from ichido.note_spellings(${p.value(cohort.campaignId)}, ${spellingLists(p, row?.ids?.split("\n") ?? [])})
     on conflict (cohort_id) do update set grants = greatest(s.grants, excluded.grants)`,
    p.values,
  );
  cohort.spelled = end;
}

/** SQL that notes the ids which its transaction has just admitted. */
export const spellNewGrants = (p: Parameters, cohortId: number, ids: readonly string[]): string =>
  `ichido.spell_new_grants(${p.value(cohortId)}, ${p.value(ids.length)}, ${spellingLists(p, ids)})`;

/** Brings cohorts up to date in short transactions, so that admissions get their turns in between. */
export async function spellCohorts(database: Database, cohorts: readonly CohortProgress[]): Promise<void> {
  for (const cohort of cohorts) {
    while (isBehind(cohort)) {
      cohort.spelled = await database.transaction(async (sql) => {
        const lock = "select from ichido.campaigns where id = $1 for no key update";
        await sql.query(lock, [cohort.campaignId], LONG_TIMEOUT);
        const next = { ...cohort };
        await spellNextGrants(sql, next);
        return next.spelled;
      });
    }
  }
}

export async function spellOptOuts(sql: Sql, memberIds: readonly string[]): Promise<void> {
  const p = new Parameters();
  await sql.query(`select ichido.note_spellings(${OPT_OUTS}, ${spellingLists(p, memberIds)})`, p.values);
}

/** The spellings of one campaign's grants, or else of all grants, as far as they are noted. */
export function grantSpellings(
  sql: Sql,
  headings: readonly string[],
  campaignId?: number,
): Promise<Spelling[]> {
  const p = new Parameters();
  const source = campaignId === undefined ? `<> ${OPT_OUTS}` : `= ${p.value(campaignId)}`;
  return sql.query(selectSpellings(p, headings, source), p.values);
}

/** Opt-outs that an older Ichido stored are noted first. */
export async function optOutSpellings(database: Database, headings: readonly string[]): Promise<Spelling[]> {
  const p = new Parameters();
  const text = `select exists (select from ichido.opt_outs where not spelled) as behind,
    to_json(array(select s from (${selectSpellings(p, headings, `= ${OPT_OUTS}`)}) s)) as spellings`;
  for (;;) {
    const [row] = await database.read<{ behind: boolean; spellings: Spelling[] }>(text, p.values);
    if (!row?.behind) return row?.spellings ?? [];
    const old = await database.read<{ id: string; memberId: string }>(
      `select id, member_id as "memberId" from ichido.opt_outs where not spelled order by id limit ${IDS_PER_READ}`,
    );
    await spellOptOuts(database, memberIdsOf(old));
    await database.transaction((sql) =>
      sql.query("update ichido.opt_outs set spelled = true where id = any ($1) and not spelled", [
        old.map(({ id }) => id),
      ]),
    );
  }
}

function selectSpellings(p: Parameters, headings: readonly string[], source: string): string {
  return `select distinct s.heading, s.text from unnest(${p.list("text", headings)}) as wanted,
    lateral (select * from ichido.spellings where heading = wanted and campaign_id ${source} offset 0) s`;
}

function spellingLists(p: Parameters, ids: Iterable<string>): string {
  const spellings = spellingsOf(ids);
  return `${p.column("text", spellings, ({ heading }) => heading)}, ${p.column("text", spellings, ({ text }) => text)}`;
}
