import { NO_HISTORY } from "../../../domain/names/names.ts";
import type { NameStore } from "../../../pipeline/ledger/name-store.ts";
import type { Database } from "../../postgres/database.ts";
import { onlyRow } from "./rows.ts";

export function postgresNames(database: Database): NameStore {
  return {
    async read() {
      const [row] = await database.read<{ history: string }>("select history from ichido.names");
      return row ? JSON.parse(row.history) : NO_HISTORY;
    },

    update: (decide) =>
      database.transaction(async (sql) => {
        // The update changes nothing: it locks and returns the row that is already there.
        const locked = await sql.query<{ history: string }>(
          `insert into ichido.names as n (history) values ($1)
           on conflict (only_row) do update set history = n.history returning history`,
          [JSON.stringify(NO_HISTORY)],
        );
        const history = decide(JSON.parse(onlyRow(locked).history));
        await sql.query("update ichido.names set history = $1", [JSON.stringify(history)]);
      }),
  };
}
