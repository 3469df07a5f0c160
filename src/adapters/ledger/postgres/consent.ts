import { CONTACTS_KEPT } from "../../../domain/consent/frequency-cap.ts";
import type { ConsentStore, Contact } from "../../../pipeline/ledger/consent-store.ts";
import type { Database } from "../../postgres/database.ts";
import { erase } from "./erasure.ts";
import { Parameters } from "./parameters.ts";
import { GRANTS_OF_MEMBERS } from "./rows.ts";

const OPT_OUT_COLUMNS = `subject, kind, member_id as "memberId", channel, field, source, reason, ichido.to_ms(at) as at`;

export function postgresConsent(database: Database): ConsentStore {
  return {
    async any() {
      return (await database.read("select from ichido.opt_outs where removed_at is null limit 1")).length > 0;
    },

    find(subjects) {
      const p = new Parameters();
      return database.read(
        `select ${OPT_OUT_COLUMNS} from ichido.find_opt_outs(${p.list("text", subjects)})`,
        p.values,
      );
    },

    async add(optOuts) {
      // In one order for all, so that two writers with rows in common cannot deadlock.
      const added = await database.query<{ subject: string }>(
        `insert into ichido.opt_outs (subject, kind, member_id, channel, field, source, reason, at)
         select subject, kind, "memberId", channel, field, source, reason, ichido.to_time(at)
         from json_to_recordset($1)
           as o (subject text, kind text, "memberId" text, channel text, field text, source text, reason text, at float8)
         order by subject collate "C", "memberId" collate "C", channel
         on conflict do nothing returning subject`,
        [JSON.stringify(optOuts)],
      );
      return added.map(({ subject }) => subject);
    },

    async remove(memberId, { kind, channel }, now) {
      const removed = await database.query(
        `update ichido.opt_outs set removed_at = ichido.to_time($4)
         where member_id = $1 and kind = $2 and ($3::text is null or channel = $3) and removed_at is null returning id`,
        [memberId, kind, channel, now],
      );
      return removed.length;
    },

    ofMember: (memberId) =>
      database.read(
        `select ${OPT_OUT_COLUMNS}, ichido.to_ms(removed_at) as "removedAt" from ichido.opt_outs
         where member_id = $1 order by id`,
        [memberId],
      ),

    async knownMembers(memberIds) {
      const rows = await database.read<{ member: string }>(
        `select distinct g.member from ${GRANTS_OF_MEMBERS}`,
        [memberIds],
      );
      return rows.map(({ member }) => JSON.parse(member));
    },

    async takeContacts(wanted, cap, now) {
      const refused: string[] = [];
      for (const round of roundsOf(wanted)) {
        const p = new Parameters();
        const rows = await database.query<{ id: string }>(
          `select ichido.take_contacts(
             ${p.list("text", [...round.keys()])}, ${p.list("bigint", [...round.values()])},
             ${[now, cap.campaigns, cap.per, CONTACTS_KEPT].map((value) => p.value(value))}
           ) as id`,
          p.values,
        );
        refused.push(...rows.map(({ id }) => id));
      }
      return refused;
    },

    async contacts(memberIds) {
      const rows = await database.read<{ id: string; times: number[] }>(
        `select id, c.times from unnest($1::text[]) as id,
           lateral (select times from ichido.contacts where member_id = id limit 1) c`,
        [memberIds],
      );
      return new Map(rows.map(({ id, times }) => [id, times]));
    },

    erase: (memberId, now) => erase(database, memberId, now),
  };
}

/** Splits contacts so that no member appears twice in a round. There is nearly always just one. */
function roundsOf(wanted: readonly Contact[]): Map<string, string>[] {
  const rounds: Map<string, string>[] = [];
  for (const { memberId, grantId } of wanted) {
    const free = rounds.find((round) => !round.has(memberId));
    if (free) free.set(memberId, grantId);
    else rounds.push(new Map([[memberId, grantId]]));
  }
  return rounds;
}
