import { randomInt } from "node:crypto";
import type { AuditRecord, AuditStore } from "../../../pipeline/ledger/audit-store.ts";
import type { Connection } from "./connection.ts";
import { hashedId, nextOrder, SHARDS, shardOf } from "./ids.ts";
import { Table } from "./table.ts";

export function firestoreAudit(connection: Connection): AuditStore {
  const records = new Table<AuditRecord & { id: string }>(connection.firestore, "audit", {
    indexed: ({ id }, key) => ({ shard: shardOf(key), id }),
  });
  return {
    add: (record) =>
      connection.transact(async (transaction) => {
        // All ids have the same length, so they sort by time. If another process makes the same id, the
        // transaction is retried.
        const id = `${nextOrder()}${randomInt(10, 100)}`;
        transaction.put(records, hashedId(id), undefined, { ...record, id });
        return id;
      }),

    async conclude(id, outcome, details) {
      await connection.update(records, hashedId(id), (record) => record && { ...record, outcome, details });
    },

    async page(most, before) {
      const found = await connection.find(records, (all) => {
        const newest = all.where("shard", "in", SHARDS).orderBy("id", "desc").limit(most);
        return before === undefined ? newest : newest.startAfter(before);
      });
      return found.map(({ value }) => value);
    },
  };
}
