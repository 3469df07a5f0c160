import { type NameHistory, NO_HISTORY } from "../../../domain/names/names.ts";
import type { NameStore } from "../../../pipeline/ledger/name-store.ts";
import type { Connection } from "./connection.ts";
import { Table } from "./table.ts";

const ID = "history";

export function firestoreNames(connection: Connection): NameStore {
  const names = new Table<NameHistory>(connection.firestore, "names");
  return {
    read: async () => (await connection.get(names, ID))?.value ?? NO_HISTORY,

    async update(decide) {
      await connection.update(names, ID, (history) => decide(history ?? NO_HISTORY));
    },
  };
}
