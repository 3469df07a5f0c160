import type { ChunkStore } from "../../../pipeline/ledger/chunk-store.ts";
import type { Database } from "../../postgres/database.ts";

const ADVANCE = `
  with advanced as (
    insert into ichido.chunks as chunk values ($1, $2, $3, $4)
    on conflict (run_id, index) do update set state = excluded.state where chunk.state <> 'admitted'
    returning state, members
  )
  update ichido.runs set admitted = admitted + advanced.members
  from advanced where id = $1 and advanced.state = 'admitted'`;

// In key order, so that two workers with the same messages cannot deadlock.
const RECORD_REFUSALS = `
  insert into ichido.refusals
  select key, reason, ichido.to_time($3) from unnest($1::text[], $2::text[]) as given (key, reason) order by key
  on conflict (key) do update set reason = excluded.reason, at = excluded.at`;

const TAKE_FAILURES = `
  with taken as (
    update ichido.failure_outbox set held_until = ichido.to_time($3)
    where id = any (array(
      select id from ichido.failure_outbox where held_until <= ichido.to_time($2)
      order by id limit $1 for update skip locked
    ))
    returning *
  )
  select f.id::text, campaign.name as campaign, g.period, g.member_id as "memberId", f.channel, f.reason, f.detail,
    ichido.to_ms(f.at) as at
  from taken f, lateral (select * from ichido.grants where id = f.grant_id limit 1) g, ichido.campaigns campaign
  where campaign.id = g.campaign_id
  order by f.id`;

export function postgresChunk(database: Database): ChunkStore {
  return {
    progress: (runId) =>
      database.read("select index, state, members from ichido.chunks where run_id = $1 order by index", [
        runId,
      ]),

    async advance(runId, { index, state, members }) {
      await database.query(ADVANCE, [runId, index, state, members]);
    },

    async recordRefusals(refusals, now) {
      const reasons = refusals.map(({ reason }) => reason);
      const keys = refusals.map(({ key }) => key);
      await database.query(RECORD_REFUSALS, [keys, reasons, now]);
    },

    refusals: (keys) => database.read("select key, reason from ichido.refusals where key = any ($1)", [keys]),

    takeFailures: (most, now, until) => database.query(TAKE_FAILURES, [most, now, until]),

    async forgetFailures(ids) {
      await database.query("delete from ichido.failure_outbox where id = any ($1)", [ids]);
    },
  };
}
