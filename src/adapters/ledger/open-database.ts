import type { Database } from "../postgres/database.ts";
import { serverEndpoint } from "../postgres/endpoint.ts";
import { connectPostgres } from "../postgres/pooled-database.ts";
import { type LedgerSite, type OpeningRules, setUpIfKnown } from "./open-known.ts";
import { checkServer } from "./postgres/check-server.ts";
import { findInstallation, installationId, migrate } from "./postgres/migrate.ts";
import { StateFolder } from "./state/state-folder.ts";

export interface DatabaseLocation extends OpeningRules {
  /** Undefined for the embedded ledger. */
  url: string | undefined;
  /** The .ichido folder beside the config file. */
  folder: string;
}

export const placeOf = ({ url, folder }: Pick<DatabaseLocation, "url" | "folder">): string =>
  url === undefined ? folder : serverEndpoint(url).label;

/** The project's ledger database: opened, migrated, and refused if using it would reset "once". */
export async function openDatabase(location: DatabaseLocation): Promise<Database> {
  const { url, logger } = location;
  const folder = new StateFolder(location.folder);
  const database =
    url === undefined
      ? await (await import("./embedded/open.ts")).connectEmbedded(folder, logger)
      : connectPostgres(url);
  const site: LedgerSite = {
    kind: database.embedded ? "embedded" : "postgres",
    place: placeOf(location),
    // The first query would create the embedded ledger's files.
    find: async () => (database.embedded && !folder.hasLedger() ? undefined : findInstallation(database)),
    async setUp() {
      if (!database.embedded) await checkServer(database, logger);
      await migrate(database);
      return installationId(database);
    },
  };
  try {
    await setUpIfKnown(site, folder, location);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}
