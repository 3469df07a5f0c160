import { IchidoError, messageOf } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import type { Database } from "../postgres/database.ts";
import { connectPostgres } from "../postgres/pooled-database.ts";
import { checkServer } from "./postgres/check-server.ts";
import { installationId, migrate } from "./postgres/migrate.ts";
import {
  howToStartAfresh,
  type Marker,
  MOVE_COMMAND,
  readMarker,
  unfinishedMove,
  writeMarker,
} from "./state/postgres-marker.ts";
import { StateFolder } from "./state/state-folder.ts";

export interface DatabaseLocation {
  /** Undefined for the embedded ledger. */
  url: string | undefined;
  /** The .ichido folder beside the config file. */
  folder: string;
  logger: Logger;
}

/** The project's ledger database: opened, migrated, and refused if using it would reset "once". */
export async function openDatabase({ url, folder: path, logger }: DatabaseLocation): Promise<Database> {
  const folder = new StateFolder(path);
  const database =
    url === undefined
      ? await (await import("./embedded/open.ts")).connectEmbedded(folder, logger)
      : connectPostgres(url);
  try {
    if (database.embedded) await migrate(database);
    else if (folder.hasLedger()) await openBesideEmbedded(database, folder, logger);
    else await openAlone(database, folder, logger);
    return database;
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function setUp(server: Database, logger: Logger): Promise<void> {
  await checkServer(server, logger);
  await migrate(server);
}

async function openAlone(server: Database, folder: StateFolder, logger: Logger): Promise<void> {
  await setUp(server, logger);
  try {
    if (!(await readMarker(folder))) await writeMarker(folder, { state: "used" });
  } catch (error) {
    // A read-only folder is usual in a container. It is safe, because an embedded ledger cannot start there
    // either.
    logger.info({ reason: messageOf(error) }, "Could not note beside the config that PostgreSQL is in use");
  }
}

async function openBesideEmbedded(server: Database, folder: StateFolder, logger: Logger): Promise<void> {
  const unchecked = (marker: Marker | undefined): boolean => !marker || marker.state === "used";
  if (unchecked(await readMarker(folder))) {
    const { irreplaceableRows, withSoleUse } = await import("./embedded/retire.ts");
    await withSoleUse(folder, logger, async (embedded) => {
      if (!unchecked(await readMarker(folder))) return;
      const held = await irreplaceableRows(embedded);
      if (held) {
        throw new IchidoError(
          "config",
          `The embedded ledger in ${folder.path} holds ${held} that PostgreSQL does not know of. ` +
            `Run ${MOVE_COMMAND} to carry them over. ${howToStartAfresh(folder)}`,
        );
      }
      // Check the server first, so that a mistyped URL does not disable the embedded ledger.
      await setUp(server, logger);
      await writeMarker(folder, { state: "abandoned" });
    });
  }

  const marker = await readMarker(folder);
  if (marker?.state === "moving") throw unfinishedMove(marker.place);
  await setUp(server, logger);
  if (marker?.state === "moved" && (await installationId(server)) !== marker.installation) {
    throw new IchidoError(
      "config",
      `This project's ledger was moved to ${marker.place}, but \`database\` leads to a different ledger. ` +
        howToStartAfresh(folder),
    );
  }
}
