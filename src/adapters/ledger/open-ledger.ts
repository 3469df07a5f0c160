import type { Ledger } from "../../pipeline/ledger/ledger.ts";
import { watchForRestores } from "../../pipeline/restore/watch-for-restores.ts";
import { type Clock, systemClock } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import { embeddedFiles } from "./embedded/files.ts";
import type { FirestoreConfig } from "./firestore/settings.ts";
import { openDatabase, placeOf } from "./open-database.ts";
import type { OpeningRules } from "./open-known.ts";
import { postgresLedger } from "./postgres/ledger.ts";
import { sightingFile } from "./state/sighting-file.ts";
import { StateFolder } from "./state/state-folder.ts";

/** Where a project's ledger is. With neither `database` nor `firestore`, it is the embedded one. */
export interface LedgerSettings extends Pick<OpeningRules, "lockFile" | "neverCreate"> {
  database?: string | undefined;
  firestore?: FirestoreConfig | undefined;
  /** The .ichido folder. */
  stateFolder: string;
}

/** The ledger that the config names: migrated, ready, and watched for restores. */
export async function openLedger(
  config: LedgerSettings,
  logger: Logger,
  { newLedger = false, clock = systemClock }: { newLedger?: boolean | undefined; clock?: Clock } = {},
): Promise<Ledger> {
  const folder = new StateFolder(config.stateFolder);
  const rules = { lockFile: config.lockFile, neverCreate: config.neverCreate, newLedger, logger };
  const { ledger, place } = config.firestore
    ? await (await import("./firestore/open.ts")).openFirestore(config.firestore, folder, rules)
    : await openSql(config.database, folder, rules);
  try {
    const sightings = await sightingFile(folder, ledger.installation.id, logger);
    const watched = watchForRestores(ledger, { place, sightings, clock, logger });
    // Any command may be the only witness, and must tell the ledger what it knows.
    await watched.continuity.restore();
    return watched;
  } catch (error) {
    await ledger.close();
    throw error;
  }
}

async function openSql(
  url: string | undefined,
  folder: StateFolder,
  rules: OpeningRules,
): Promise<{ ledger: Ledger; place: string }> {
  const location = { url, folder: folder.path, ...rules };
  const database = await openDatabase(location);
  try {
    const files = database.embedded ? await embeddedFiles(folder) : undefined;
    return { ledger: await postgresLedger(database, files), place: placeOf(location) };
  } catch (error) {
    await database.close();
    throw error;
  }
}
