import { existsSync, openAsBlob } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { publishFolder } from "../../state/durable-files.ts";
import { BLANK_DATABASE } from "../blank.ts";
import { SyncedFs } from "./synced-fs.ts";

/** Ends the thread at once: after this, the backend's memory must not reach the disk. */
export type Crash = (reason: string) => never;

const SETTINGS = {
  fsync: "on",
  // PGlite's fdatasync does nothing, and offers no hook.
  wal_sync_method: "fsync",
  wal_level: "minimal",
  max_wal_senders: 0,
  // Checkpoints come from upkeep, between transactions, and never from the middle of a write.
  max_wal_size: "1TB",
  min_wal_size: "32MB",
  // ANALYZE blocks every client, so it uses a smaller sample.
  default_statistics_target: 10,
  random_page_cost: 1.1,
  work_mem: "16MB",
  // The default of 128 MB makes a launch of a million members only 4% quicker.
  shared_buffers: "32MB",
  // The log is read only for why the backend died, and ordinary errors may quote members' data.
  log_min_messages: "fatal",
  log_min_error_statement: "panic",
};

/** How PGlite unwinds to the main loop after an SQL error. */
const ERROR_EXIT_STATUS = 100;

/** One PostgreSQL session, durable, on the files in `ledger`. The caller must hold the owner's lock. */
export async function openBackend(ledger: string, crash: Crash): Promise<PGlite> {
  if (!existsSync(ledger)) await create(ledger);
  // Without this file, PGlite would create a new database over the old one.
  if (!existsSync(join(ledger, "PG_VERSION"))) crash("its files are incomplete. Restore them from a backup.");

  const backend = await PGlite.create({
    fs: new SyncedFs(ledger),
    startParams: [
      ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
      ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
    ],
    onStderr(line) {
      const reason = /\b(?:FATAL|PANIC): +(.*)/.exec(line)?.[1];
      return reason === undefined ? false : crash(reason);
    },
  });
  crashOnTraps(backend, crash);
  return backend;
}

async function create(ledger: string): Promise<void> {
  const draft = `${ledger}.new`;
  await rm(draft, { recursive: true, force: true });
  const loadDataDir = await openAsBlob(BLANK_DATABASE, { type: "application/gzip" });
  // This backend only unpacks the files, and its memory is not freed at once.
  const startParams = [...PGlite.defaultStartParams, "-c", "shared_buffers=1MB"];
  await (await PGlite.create({ fs: new SyncedFs(draft), loadDataDir, startParams })).close();
  await publishFolder(draft, ledger);
}

/** PGlite ignores whatever a statement throws, and would continue with memory that may be corrupt. */
function crashOnTraps({ Module }: PGlite, crash: Crash): void {
  const step = Module._PostgresMainLoopOnce;
  Module._PostgresMainLoopOnce = () => {
    try {
      step();
    } catch (error) {
      if ((error as { status?: number }).status !== ERROR_EXIT_STATUS) crash(String(error));
      throw error;
    }
  };
}
