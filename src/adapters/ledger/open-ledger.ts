import type { Ledger } from "../../pipeline/ledger/ledger.ts";
import { IchidoError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { usesFirestore } from "./firestore/marker.ts";
import type { FirestoreConfig } from "./firestore/settings.ts";
import { openDatabase } from "./open-database.ts";
import { postgresLedger } from "./postgres/ledger.ts";
import { howToStartAfresh } from "./state/postgres-marker.ts";
import { StateFolder } from "./state/state-folder.ts";

/** Where a project's ledger is. With neither `database` nor `firestore`, it is the embedded one. */
export interface LedgerSettings {
  database?: string | undefined;
  firestore?: FirestoreConfig | undefined;
  /** The .ichido folder. */
  stateFolder: string;
}

/** The ledger that the config names, migrated and ready. */
export async function openLedger(config: LedgerSettings, logger: Logger): Promise<Ledger> {
  const folder = new StateFolder(config.stateFolder);
  if (config.firestore) {
    return (await import("./firestore/open.ts")).openFirestore(config.firestore, folder, logger);
  }
  if (usesFirestore(folder)) {
    throw new IchidoError(
      "config",
      `This project's ledger is in Firestore, but the config has no \`firestore\` key. Put the key back. ${howToStartAfresh(folder)}`,
    );
  }

  const database = await openDatabase({ url: config.database, folder: config.stateFolder, logger });
  try {
    return await postgresLedger(database);
  } catch (error) {
    await database.close();
    throw error;
  }
}
