import { FANOUT_DIGEST } from "../../../pipeline/ledger/grant-store.ts";
import type { Chosen, Entry, RecordStore } from "../../../pipeline/ledger/record-store.ts";
import type { Database } from "../../postgres/database.ts";
import { campaignRanges, keyLists, memberRanges, type Range } from "./ranges.ts";
import { COHORTS_IN_SCOPE, deliveryFrom, ENTRY_COLUMNS, type EntryRow, grantFrom } from "./rows.ts";

import { type Write, writeDeliveries } from "./write-deliveries.ts";

const ENTRIES = `
  select ${ENTRY_COLUMNS}
  from ichido.deliveries d, lateral (select * from ichido.granted where id = d.grant_id limit 1) g
  where d.grant_id between $1 and $2
    and ($3::text is null or g.period = $3) and ($4::text is null or d.channel = $4)
    and ($5::ichido.delivery_state[] is null or d.state = any ($5)) and ($6::text is null or d.reason = $6)
    and ($7::int[] is null or (select run_id is null or run_id = any ($7) from ichido.grants where id = d.grant_id))
  order by d.grant_id, d.message`;

const ENTRIES_BY_KEY = `
  select ${ENTRY_COLUMNS}
  from unnest($1::bigint[], $2::int[]) as k (id, message),
    lateral (select * from ichido.deliveries where grant_id = k.id and message = k.message limit 1) d,
    lateral (select * from ichido.granted where id = d.grant_id limit 1) g`;

// Claims also delete these entries, but after a large cancellation that would make them slow.
const DROP_STALE_ENTRIES = `
  delete from ichido.queue where id = any (array(
    select q.id from ichido.queue q
    where q.cohort_id in (select c.id from ${COHORTS_IN_SCOPE}) and (
      select true from ichido.deliveries d
      where d.grant_id = any (q.grant_ids) and d.message = q.message and d.state = 'pending'
        and d.channel = q.channel and coalesce(d.due_at, '-infinity') = q.due_at
      limit 1
    ) is null
    for update skip locked
  ))`;

const COUNT = `
  select c.period, c.grants, c.coupons, c.amount::float8, c.currency, to_json(array(
    select tally from (
      select channel, state, nullif(reason, '') as reason, sum(count) as count
      from ichido.tallies where cohort_id = c.id group by 1, 2, 3 having sum(count) <> 0 order by 1, 2, 3
    ) as tally
  )) as tallies
  from ${COHORTS_IN_SCOPE} order by c.period`;

const BACKLOG = `
  select channel,
    coalesce(sum(cardinality(grant_ids)) filter (where due_at <= ichido.to_time($3)), 0)::float8 as due,
    ichido.to_ms(min(ready_at) filter (where due_at <= ichido.to_time($3))) as "dueSince",
    ichido.to_ms(min(due_at) filter (where due_at > ichido.to_time($3))) as "nextDueAt"
  from ichido.queue
  where cohort_id not in (select id from ichido.paused_cohorts)
    and ($1::text is null or cohort_id in (select c.id from ${COHORTS_IN_SCOPE}))
  group by channel order by channel`;

/** A query for a batch of entries that are all in one cohort. */
interface Batch extends Pick<Range, "campaign" | "cohort"> {
  text: string;
  values: unknown[];
}

export function postgresRecords(database: Database): RecordStore {
  async function batchesOf(selection: Chosen): Promise<Batch[]> {
    if (!("campaign" in selection)) {
      return (await keyLists(database, selection)).map(({ keys, ...place }) => ({
        ...place,
        text: ENTRIES_BY_KEY,
        values: [keys.map(({ grantId }) => grantId), keys.map(({ message }) => message)],
      }));
    }
    const { campaign, period, memberId, channel, states, reason, onlyRuns } = selection;
    const ranges = await (memberId === undefined
      ? campaignRanges(database, campaign, period, states)
      : memberRanges(database, campaign, memberId));
    return ranges.map(({ first, last, ...place }) => ({
      ...place,
      text: ENTRIES,
      values: [first, last, period, channel, states, reason, onlyRuns],
    }));
  }

  return {
    async campaigns() {
      const rows = await database.read<{ name: string }>("select name from ichido.campaigns order by name");
      return rows.map(({ name }) => name);
    },

    count: (campaign, periods) => database.read(COUNT, [campaign, periods]),

    kindsInRun: (run, kinds) =>
      database.read("select * from ichido.kinds_in_run($1, $2, $3)", [
        run.id,
        JSON.stringify(kinds),
        FANOUT_DIGEST,
      ]),

    backlog: (now, scope) => database.read(BACKLOG, [scope?.campaign, scope?.periods, now]),

    async *entries(selection) {
      for (const batch of await batchesOf(selection)) {
        const rows = await database.read<EntryRow>(batch.text, batch.values);
        if (rows.length > 0) yield rows.map((row) => entryFrom(row, batch));
      }
    },

    history: (grantIds) =>
      database.read(
        `select grant_id as "grantId", message, channel, state, reason, detail, ichido.to_ms(at) as at
         from ichido.history where grant_id = any ($1) order by id`,
        [grantIds],
      ),

    async revise(selection, decide, now) {
      const revised = new Map<string, number>();
      for (const batch of await batchesOf(selection)) {
        const written = await database.transaction(async (sql) => {
          const writes: Write[] = [];
          for (const row of await sql.query<EntryRow>(`${batch.text} for update of d`, batch.values)) {
            const delivery = decide(entryFrom(row, batch));
            if (delivery) writes.push({ token: row.token, delivery });
          }
          return writes.length > 0 ? writeDeliveries(sql, writes, { now }) : 0;
        });
        if (written > 0) revised.set(batch.cohort, (revised.get(batch.cohort) ?? 0) + written);
      }
      if ("campaign" in selection && selection.states?.includes("pending") && !selection.memberId) {
        await database.query(DROP_STALE_ENTRIES, [selection.campaign, null], { timeoutMs: 10 * 60_000 });
      }
      return revised;
    },
  };
}

function entryFrom(row: EntryRow, { campaign, cohort }: Batch): Entry {
  return {
    campaign,
    cohort,
    grant: Object.assign(grantFrom(row, row), { admittedAt: row.admitted_at }),
    delivery: deliveryFrom(row),
    updatedAt: row.updated_at,
  };
}
