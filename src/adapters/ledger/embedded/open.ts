import { IchidoError, messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import type { Database } from "../../postgres/database.ts";
import { DEFAULT_LIMITS, type Limits, PooledDatabase } from "../../postgres/pooled-database.ts";
import { refuseIfMoved } from "../state/move-note.ts";
import type { StateFolder } from "../state/state-folder.ts";
import { EmbeddedEndpoint } from "./endpoint.ts";
import { tryFileLock, type Unlock } from "./file-lock.ts";

/** Connects to the embedded ledger, which other processes may share. It is created or started on first use. */
export async function connectEmbedded(
  folder: StateFolder,
  logger: Logger,
  limits?: Partial<Limits>,
): Promise<Database> {
  const unlock = await lockIn(folder, folder.usersLock, "shared");
  if (!unlock) {
    throw new IchidoError("conflict", `The embedded ledger in ${folder.path} is being moved to PostgreSQL.`);
  }
  try {
    await refuseIfMoved(folder);
  } catch (error) {
    unlock();
    throw error;
  }
  return poolOn(folder, logger, unlock, limits);
}

export function poolOn(
  folder: StateFolder,
  logger: Logger,
  onClosed: Unlock,
  limits?: Partial<Limits>,
): Database {
  const all = { ...DEFAULT_LIMITS, ...limits };
  return new PooledDatabase(new EmbeddedEndpoint(folder, logger, all, onClosed), all);
}

export async function lockIn(
  folder: StateFolder,
  lock: string,
  mode: "shared" | "exclusive",
): Promise<Unlock | undefined> {
  try {
    await folder.prepare();
    return tryFileLock(lock, mode);
  } catch (cause) {
    throw new IchidoError(
      "config",
      `The embedded ledger needs a writable folder on a local disk, and cannot use ${folder.path} ` +
        `(${messageOf(cause)}).`,
      { cause },
    );
  }
}
