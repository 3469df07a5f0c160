import { setTimeout as sleep } from "node:timers/promises";
import { IchidoError } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { serverEndpoint } from "../../postgres/endpoint.ts";
import { PooledDatabase } from "../../postgres/pooled-database.ts";
import { checkServer } from "../postgres/check-server.ts";
import { forgetStorage, postgresContinuity } from "../postgres/continuity.ts";
import { lockTables, replaceContents } from "../postgres/copy-schema.ts";
import { installationId, migrate } from "../postgres/migrate.ts";
import { readMoveNote, writeMoveNote } from "../state/move-note.ts";
import { StateFolder } from "../state/state-folder.ts";
import { embeddedFiles } from "./files.ts";
import { irreplaceableRows, withSoleUse } from "./retire.ts";

export interface Moved {
  /** An earlier call had committed the copy, so this one copied nothing. */
  alreadyMoved: boolean;
  /** Rows copied, by table. */
  rows: Record<string, number>;
}

/** The target waits, mid-transaction, while each page is read from the embedded ledger. */
const IDLE_IN_TRANSACTION_MS = 120_000;
/** A worker looks for work several times in this long. */
const WATCH_MS = 500;

/** Copies the embedded ledger to PostgreSQL and takes it out of use. Safe to kill, and to run again. */
export async function moveEmbeddedLedger(options: {
  url: string;
  folder: string;
  logger: Logger;
}): Promise<Moved> {
  const folder = new StateFolder(options.folder);
  if (!folder.hasLedger()) throw new IchidoError("config", `There is no embedded ledger in ${folder.path}.`);
  const endpoint = serverEndpoint(options.url);
  const target = new PooledDatabase(endpoint, { idleInTransactionMs: IDLE_IN_TRANSACTION_MS });
  try {
    return await withSoleUse(folder, options.logger, async (source) => {
      await checkServer(target, options.logger);
      await migrate(source);
      await migrate(target);
      return move(folder, source, target, endpoint.label);
    });
  } finally {
    await target.close();
  }
}

async function move(folder: StateFolder, source: Database, target: Database, place: string): Promise<Moved> {
  const installation = await installationId(source);
  const earlier = await readMoveNote(folder);
  const refuse = (reason: string): IchidoError => new IchidoError("config", `Nothing was moved: ${reason}`);

  const moved = await target.transaction(async (sql): Promise<Moved> => {
    // Also waits for the commit of an earlier, killed call to succeed or fail.
    await lockTables(sql);
    if ((await installationId(sql)) === installation) {
      if (earlier) return { alreadyMoved: true, rows: {} };
      throw refuse(
        `${place} was filled from another copy of this ledger, and the two may since have parted.`,
      );
    }
    if (earlier && (earlier.state === "moved" || earlier.place !== place)) {
      throw refuse(
        `this ledger went to ${earlier.place}, so the copy here may be out of date. Use that database. ` +
          `If it is lost for good, delete ${folder.postgresNote} and try again.`,
      );
    }
    const held = await irreplaceableRows(sql);
    if (held) throw refuse(`${place} already holds ${held} of another installation. Use an empty database.`);
    // Another process would keep the id and secret that are about to be replaced, and so repeat a send under
    // another key.
    if (await othersAreWaiting(sql))
      throw refuse(`another process is using ${place}. Stop it, and try again.`);

    // Files that were put back from a backup must still show that after the move.
    const { copied } = await postgresContinuity(source, await embeddedFiles(folder)).inspect([]);
    const rows = await replaceContents(source, sql);
    if (!copied) await forgetStorage(sql);
    // Before the commit, so that there is no moment at which both ledgers can be used.
    await writeMoveNote(folder, { state: "moving", installation, place });
    return { alreadyMoved: false, rows };
  });
  await writeMoveNote(folder, { state: "moved", installation, place });
  return moved;
}

/**
 * Whether another session waits for this transaction's locks. Unlike counting connections, this works behind
 * a pooler.
 */
async function othersAreWaiting(sql: Sql): Promise<boolean> {
  await sleep(WATCH_MS);
  const blocked = "select from pg_locks where not granted and pg_backend_pid() = any (pg_blocking_pids(pid))";
  return (await sql.query(blocked)).length > 0;
}
