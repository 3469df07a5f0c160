import { aliasesIn } from "../../../domain/members/aliases.ts";
import { IRREGULAR, possibleLookAlikes, type ReadSpellings } from "../../../domain/members/spellings.ts";
import type { Evidence } from "../../../domain/members/two-people.ts";
import { slices } from "../../../support/collections.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { LONG_TIMEOUT } from "../../postgres/deadline.ts";
import { Parameters } from "./parameters.ts";
import { onlyRow } from "./rows.ts";
import { type CohortProgress, grantSpellings, spellCohorts } from "./spellings.ts";

/** Ids on orders, and at the same positions the ids of the members whom they may stand for. */
export interface Aliases {
  written: string[];
  stored: string[];
}

const IDS_AT_ONCE = 5000;

/**
 * The ids on orders from $2 to $3 that have no grant in campaign $1, and are spelled in another way than some of its ids.
 * Normally there are none. Of a "known" id the ledger has evidence, which may show it to be another person's.
 */
const SUSPECTS = `
  with styles as materialized (
    select heading, case when count(*) = 1 and min(text) <> '${IRREGULAR}' then min(text) else '' end as only_style
    from ichido.spellings where campaign_id = $1 and heading >= '#' and heading < '$' group by heading
  ), suspects as (
    select distinct o.member_id as id from ichido.orders o join styles s on s.heading = o.id_heading
    where o.id_style <> s.only_style and o.placed_at >= ichido.to_time($2) and o.placed_at < ichido.to_time($3)
  ), judged as (
    select s.id, count(g.campaign_id) > 0 or s.id in (select member_id from ichido.member_pairs) as known
    from suspects s left join ichido.grants g on g.member_id = s.id
    group by s.id having bool_or(g.campaign_id = $1) is not true
  )
  select string_agg(id, E'\\n') filter (where known) as known, string_agg(id, E'\\n') filter (where not known) as strangers
  from judged`;

/** Finds the orders of a campaign's members that have a damaged id. An id that could be two members' is left out. */
export async function orderAliases(
  database: Database,
  evidence: Evidence,
  { campaignId, from, until }: { campaignId: number; from: number; until: number },
): Promise<Aliases> {
  const reading: Sql = { query: (...statement) => database.read(...statement) };
  await spellCohorts(
    database,
    await database.read<CohortProgress>(
      `select * from ichido.spelling_progress where "campaignId" = $1 and spelled < grants`,
      [campaignId],
    ),
  );
  const suspects = onlyRow(
    await readInBulk<{ known: string | null; strangers: string | null }>(database, SUSPECTS, [
      campaignId,
      from,
      until,
    ]),
  );

  const spellings: ReadSpellings = (headings) => grantSpellings(reading, headings, campaignId);
  const aliases: Aliases = { written: [], stored: [] };
  const add = (id: string, [stored, another]: readonly string[]): void => {
    if (stored === undefined || another !== undefined) return;
    aliases.written.push(id);
    aliases.stored.push(stored);
  };
  const inDoubt = suspects.known?.split("\n") ?? [];
  for (const ids of slices(suspects.strangers?.split("\n") ?? [], IDS_AT_ONCE)) {
    // A single guess needs no check: if no member has that id, it joins no grant.
    for (const [id, guesses] of await possibleLookAlikes(spellings, ids)) {
      if (guesses.length > 1) inDoubt.push(id);
      else add(id, guesses);
    }
  }
  const having = (ids: string[]): Promise<string[]> => grantedAmong(database, campaignId, ids);
  for (const ids of slices(inDoubt, IDS_AT_ONCE)) {
    const found = await aliasesIn({ spellings, having }, evidence, ids, (at) => ({
      member_id: ids[at] as string,
    }));
    for (const [id, members] of found) add(id, members);
  }
  return aliases;
}

/** For a statement that joins whole tables. Just after an import the planner may believe them to be empty. */
export function readInBulk<Row>(
  database: Database,
  text: string,
  values: readonly unknown[],
): Promise<Row[]> {
  return database.transaction(async (sql) => {
    await sql.query(
      `set local enable_nestloop = off; set local work_mem = '${database.embedded ? 8 : 64}MB'`,
    );
    return sql.query<Row>(text, values, LONG_TIMEOUT);
  });
}

async function grantedAmong(
  database: Database,
  campaignId: number,
  ids: readonly string[],
): Promise<string[]> {
  const p = new Parameters();
  const rows = await database.read<{ id: string }>(
    `select id from unnest(${p.list("text", ids)}) as id, lateral (
       select from ichido.grants g where g.campaign_id = ${p.value(campaignId)} and g.member_id = id.id limit 1
     ) as granted`,
    p.values,
  );
  return rows.map(({ id }) => id);
}
