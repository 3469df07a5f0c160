import type { Expiry, GrantUse } from "../../../domain/deliveries/retention.ts";
import { REFUSAL_KEPT_MS } from "../../../pipeline/ledger/chunk-store.ts";
import type { UpkeepStore } from "../../../pipeline/ledger/upkeep-store.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { Parameters } from "./parameters.ts";
import { onlyRow } from "./rows.ts";

const BATCH = 2000;
/** "retain" in ASCII. */
const RETENTION_LOCK = 0x72657461696e;

// Ids follow time, so only the first rows are read.
const EXPIRE_FAILURES = `
  delete from ichido.failure_outbox where id = any (array(
    select id from ichido.failure_outbox order by id limit ${BATCH} for update skip locked
  )) and at < ichido.to_time($1) returning id`;

const EXPIRE_REFUSALS = `
  delete from ichido.refusals where key = any (array(
    select key from ichido.refusals where at < ichido.to_time($1) limit ${BATCH} for update skip locked
  )) returning key`;

const TAKE_RECHECKS = `
  delete from ichido.retention_rechecks where grant_id = any (array(
    select grant_id from ichido.retention_rechecks where used_at < ichido.to_time($1) order by used_at limit ${BATCH}
  )) returning grant_id as id`;

const PASS_NEXT_GRANTS = `
  with next as (
    select c.id, c.first_grant_id, done.passed, least(c.grants, done.passed + ${BATCH}) as until
    from ichido.cohorts c, lateral (
      select coalesce((select passed from ichido.retention_cursors where cohort_id = c.id), 0) as passed
    ) done
    where done.passed < c.grants
      and (select admitted_at from ichido.grants where id = c.first_grant_id + done.passed) < ichido.to_time($1)
    limit 1
  ), moved as (
    insert into ichido.retention_cursors select id, until from next
    on conflict (cohort_id) do update set passed = excluded.passed
  )
  select generate_series(first_grant_id + passed, first_grant_id + until - 1) as id from next`;

// The deliveries are locked, so that none becomes pending while its member's fields are dropped.
const USES = `
  select g.id, g.member, ichido.to_ms(g.admitted_at) as "admittedAt",
    (select ichido.to_ms(max(at)) from ichido.coupon_events where grant_id = g.id) as "couponChangedAt",
    to_json(array(
      select json_build_object('state', state, 'updatedAt', ichido.to_ms(updated_at))
      from ichido.deliveries where grant_id = g.id for update
    )) as deliveries
  from unnest($1::bigint[]) as wanted,
    lateral (select * from ichido.grants where id = wanted and erased_at is null limit 1 for no key update) g`;

export function postgresUpkeep(database: Database): UpkeepStore {
  const isFull = (rows: readonly unknown[]): boolean => rows.length === BATCH;
  return {
    expireFailures: async (cutoff) => isFull(await database.query(EXPIRE_FAILURES, [cutoff])),

    expireRefusals: async (now) => isFull(await database.query(EXPIRE_REFUSALS, [now - REFUSAL_KEPT_MS])),

    expireFields: (cutoff, now, decide) =>
      database.transaction(async (sql) => {
        const turn = `select pg_try_advisory_xact_lock(${RETENTION_LOCK}) as mine`;
        if (!onlyRow(await sql.query<{ mine: boolean }>(turn)).mine) return false;
        let due = await sql.query<{ id: string }>(TAKE_RECHECKS, [cutoff]);
        if (due.length === 0) due = await sql.query(PASS_NEXT_GRANTS, [cutoff]);
        if (due.length === 0) return false;
        await expire(sql, due, now, decide);
        return true;
      }),

    async restoreFields(members) {
      const p = new Parameters();
      const texts = [...members.values()].map((member) => JSON.stringify(member));
      await database.query(
        `update ichido.grants g set member = given.member
         from unnest(${p.list("bigint", [...members.keys()])}, ${p.list("text", texts)}) as given (id, member)
         where g.id between given.id and given.id and g.erased_at is null`,
        p.values,
      );
    },
  };
}

async function expire(
  sql: Sql,
  grants: readonly { id: string }[],
  now: number,
  decide: (use: GrantUse) => Expiry,
): Promise<void> {
  const uses = await sql.query<Omit<GrantUse, "member"> & { id: string; member: string }>(USES, [
    grants.map(({ id }) => id),
  ]);
  const decided = uses.map((use) => ({ id: use.id, ...decide({ ...use, member: JSON.parse(use.member) }) }));
  const dropped = decided.filter((each) => "member" in each);
  const kept = decided.filter((each) => "usedAt" in each);
  const p = new Parameters();
  await sql.query(
    `with rechecks as (
       insert into ichido.retention_rechecks
       select unnest(${p.column("bigint", kept, ({ id }) => id)}),
         ichido.to_time(unnest(${p.column("float8", kept, ({ usedAt }) => usedAt)}))
       on conflict (grant_id) do update set used_at = excluded.used_at
     )
     update ichido.grants g set member = given.member, fields_dropped_at = ichido.to_time(${p.value(now)})
     from unnest(
       ${p.column("bigint", dropped, ({ id }) => id)}, ${p.column("text", dropped, ({ member }) => JSON.stringify(member))}
     ) as given (id, member)
     where g.id between given.id and given.id`,
    p.values,
  );
}
