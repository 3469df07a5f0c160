import type { Inspection, Mark } from "../../../domain/ledger/restore.ts";
import type { ContinuityStore } from "../../../pipeline/ledger/continuity-store.ts";
import { IchidoError } from "../../../support/errors.ts";
import type { Database, Sql } from "../../postgres/database.ts";

/** Tells the embedded ledger's files from a copy of them. A server knows its own identity. */
export interface EmbeddedFiles {
  folder: string;
  made: string;
}

export function postgresContinuity(database: Database, files?: EmbeddedFiles): ContinuityStore {
  const storage = [files?.folder, files?.made];

  async function inspect(writers: readonly string[], add?: Mark): Promise<Inspection> {
    const [row] = await database[add ? "query" : "read"]<{ found: Inspection | null }>(
      "select ichido.inspect($1, $2, $3, $4, $5) as found",
      [writers, add?.writer, add?.count, ...storage],
    );
    if (!row?.found) throw new IchidoError("unavailable", "The ledger is empty. Is it being restored?");
    return row.found;
  }

  return {
    inspect,
    restore: async () => (await inspect([])).restore,

    async notice(era, { noticedAt, evidence }) {
      await database.query(
        "update ichido.continuity set noticed_at = ichido.to_time($2), evidence = $3 where era = $1 and evidence is null",
        [era, noticedAt, evidence],
      );
    },

    async accept(at) {
      await database.query(
        `update ichido.continuity set era = greatest(era + 1, $1), noticed_at = null, evidence = null,
           (origin, scope, stamp) = (select * from ichido.storage($2, $3))`,
        [Math.ceil(at), ...storage],
      );
    },
  };
}

/** For a ledger that was copied on purpose and has lost nothing. Its next use records where it is now. */
export async function forgetStorage(sql: Sql): Promise<void> {
  await sql.query("update ichido.continuity set origin = null, scope = null, stamp = null");
}
