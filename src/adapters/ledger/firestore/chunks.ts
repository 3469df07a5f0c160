import {
  type ChunkProgress,
  type ChunkStore,
  REFUSAL_KEPT_MS,
  type RefusedMessage,
} from "../../../pipeline/ledger/chunk-store.ts";
import { slices } from "../../../support/collections.ts";
import { hashedId, SHARDS } from "./ids.ts";
import { Table } from "./table.ts";
import type { Tables } from "./tables.ts";

const WRITES_PER_COMMIT = 500;

export function firestoreChunks({ connection, runs, failures }: Tables): ChunkStore {
  const chunksOf = (runId: string): Table<ChunkProgress> => new Table(runs.collection.doc(runId), "chunks");
  const refusals = new Table<RefusedMessage & { at: number }>(connection.firestore, "refusals", {
    indexed: ({ at }) => ({ expireAt: new Date(at + REFUSAL_KEPT_MS) }),
  });

  return {
    progress: async (runId) =>
      (await connection.find(chunksOf(runId))).map(({ value }) => value).sort((a, b) => a.index - b.index),

    advance: (runId, { index, state, members }) =>
      connection.transact(async (transaction) => {
        const chunks = chunksOf(runId);
        await transaction.lock([runId]);
        const before = await connection.get(chunks, hashedId(index));
        if (before?.value.state === "admitted") return;
        const chunk = { index, state, members: before?.value.members ?? members };
        transaction.put(chunks, hashedId(index), before, chunk);
        const run = state === "admitted" && (await connection.get(runs, runId));
        if (run)
          transaction.put(runs, runId, run, { ...run.value, admitted: run.value.admitted + chunk.members });
      }),

    async recordRefusals(given, now) {
      for (const some of slices(given, WRITES_PER_COMMIT)) {
        await connection.write((transaction) => {
          for (const refusal of some)
            transaction.overwrite(refusals, hashedId(refusal.key), { ...refusal, at: now });
        });
      }
    },

    async refusals(keys) {
      const found = await connection.getSome(
        refusals,
        keys.map((key) => hashedId(key)),
      );
      return found.map(({ value: { key, reason } }) => ({ key, reason }));
    },

    takeFailures: (most, now, until) =>
      connection.transact(async (transaction) => {
        const free = await connection.find(failures, (all) =>
          all
            .where("shard", "in", SHARDS)
            .where("heldUntil", "<=", now)
            .limit(Math.min(most, WRITES_PER_COMMIT)),
        );
        for (const doc of free) transaction.put(failures, doc.id, doc, { ...doc.value, heldUntil: until });
        return free
          .map(({ id, value: { heldUntil: _, ...failure } }) => ({ id, ...failure }))
          .sort((a, b) => a.at - b.at);
      }),

    async forgetFailures(ids) {
      for (const some of slices(ids, WRITES_PER_COMMIT)) {
        await connection.write((transaction) => {
          for (const id of some) transaction.overwrite(failures, id, null);
        });
      }
    },
  };
}
