import { memberIdPattern } from "../../../domain/members/values/id.ts";
import { ERASED, ERASED_ROW } from "../../../pipeline/ledger/audience-store.ts";
import type { Database } from "../../postgres/database.ts";
import { GRANTS_OF_MEMBERS } from "./rows.ts";

const WHOLE_TABLES = { timeoutMs: 10 * 60_000 };

// The row is blanked and left out instead of removed, so that the page's other rows keep their places.
const ERASE_STAGED = `
  with found as (
    select audience_id, page, position, (string_to_array(lines, E'\\n'))[position]::int as line
    from ichido.audience_pages, array_positions(string_to_array(member_ids, E'\\n'), $1) as positions,
      unnest(positions) as position
  ), blanked as (
    update ichido.audience_pages p
    set members = (
      select string_agg(case when member_id = $1 then '${ERASED}' else member end, E'\\n' order by position)
      from unnest(string_to_array(p.member_ids, E'\\n'), string_to_array(p.members, E'\\n'))
        with ordinality as r (member_id, member, position)
    )
    where (audience_id, page) in (select audience_id, page from found)
  )
  insert into ichido.audience_omissions (audience_id, page, line) select audience_id, page, line from found
  on conflict do nothing`;

const ERASE_BAD_ROWS = `
  update ichido.audience_omissions set fields = '{}', problem = $2
  where fields ~ $1`;

/** Free text from providers and staff, which may quote a name or an address. $1 lists the member's grants. */
const ERASE_REMARKS = [
  "update ichido.deliveries set detail = null where grant_id = any ($1) and detail is not null",
  ...["history", "failure_outbox"].flatMap((table) => [
    // Triggers recorded the update above as a new step of each delivery, so those rows are deleted.
    `delete from ichido.${table} where grant_id = any ($1) and xmin = pg_current_xact_id()::xid`,
    `update ichido.${table} set detail = null where grant_id = any ($1) and detail is not null`,
  ]),
  "update ichido.coupon_events set note = null where grant_id = any ($1) and note is not null",
];

/** Staged audiences are erased first, or a launch could admit the member again from a later page. */
export async function erase(database: Database, memberId: string, now: number): Promise<number> {
  await database.query(ERASE_STAGED, [memberId], WHOLE_TABLES);
  await database.query(ERASE_BAD_ROWS, [memberIdPattern(memberId), ERASED_ROW], WHOLE_TABLES);

  return database.transaction(async (sql) => {
    const grants = await sql.query<{ id: string }>(`select g.id from ${GRANTS_OF_MEMBERS}`, [[memberId]]);
    const grantIds = grants.map((grant) => grant.id);
    const erased = await sql.query(
      `update ichido.grants set member = $2, erased_at = ichido.to_time($3)
       where id = any ($1) and erased_at is null returning id`,
      [grantIds, JSON.stringify({ member_id: memberId }), now],
    );
    for (const statement of ERASE_REMARKS) await sql.query(statement, [grantIds], WHOLE_TABLES);
    await sql.query("update ichido.opt_outs set reason = null where member_id = $1", [memberId]);
    return erased.length;
  });
}
