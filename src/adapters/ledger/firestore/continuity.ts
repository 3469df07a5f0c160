import type { Inspection, Mark, Restore } from "../../../domain/ledger/restore.ts";
import type { ContinuityStore } from "../../../pipeline/ledger/continuity-store.ts";
import { IchidoError } from "../../../support/errors.ts";
import type { Connection } from "./connection.ts";
import { findInstallation } from "./installation.ts";
import { createdAt, Table } from "./table.ts";

interface Continuity {
  era: number;
  restore: Restore | null;
  /** Where the ledger was stored when this era began. */
  storage: string;
}

const ONLY = "this";

export function firestoreContinuity(connection: Connection): ContinuityStore {
  const states = new Table<Continuity>(connection.firestore, "continuity");
  // Firestore indexes a single field by itself, so an upgrade has no index to create.
  // It needs no shard, because a mark is written for a whole batch.
  const marks = new Table<Mark & { at: number }>(connection.firestore, "marks", {
    indexed: ({ at }) => ({ at }),
  });
  const markOf = ({ value: { writer, count } }: { value: Mark }): Mark => ({ writer, count });

  /** A backup is restored into a new database, and an import makes its documents anew. */
  async function identify(): Promise<{ installationId: string; storage: string }> {
    const installation = await findInstallation(connection);
    if (!installation) throw new IchidoError("unavailable", "The ledger is empty. Is it being restored?");
    return {
      installationId: installation.value.id,
      storage: `${connection.firestore.databaseId} ${createdAt(installation)}`,
    };
  }

  async function inspect(writers: readonly string[], add?: Mark): Promise<Inspection> {
    if (add) {
      await connection.update(marks, add.writer, (before) =>
        (before?.count ?? 0) === add.count - 1 ? { ...add, at: connection.now() } : undefined,
      );
    }
    const [{ installationId, storage }, stored, asked, [newest]] = await Promise.all([
      identify(),
      connection.get(states, ONLY),
      connection.getSome(marks, writers),
      connection.find(marks, (all) => all.orderBy("at", "desc").limit(1)),
    ]);
    const kept =
      stored?.value ??
      (await connection.update(states, ONLY, (found) => found ?? { era: 0, restore: null, storage }));
    return {
      installationId,
      era: kept.era,
      restore: kept.restore,
      copied: kept.storage !== storage,
      marks: asked.map(markOf),
      newest: newest ? markOf(newest) : null,
    };
  }

  return {
    inspect,
    restore: async () => (await inspect([])).restore,

    async notice(era, restore) {
      await connection.update(states, ONLY, (kept) =>
        kept?.era === era && !kept.restore ? { ...kept, restore } : undefined,
      );
    },

    async accept(at) {
      const { storage } = await identify();
      await connection.update(states, ONLY, (kept) => ({
        era: Math.max((kept?.era ?? 0) + 1, Math.ceil(at)),
        restore: null,
        storage,
      }));
    },
  };
}
