import { IchidoError } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import type { Database } from "../../postgres/database.ts";

const OLDEST_MAJOR = 15;

interface Settings {
  major: number;
  encoding: string;
  durable: boolean;
}

/** Refuses a server that cannot hold the ledger. */
export async function checkServer(database: Pick<Database, "read">, logger: Logger): Promise<void> {
  const [{ major, encoding, durable }] = (await database.read<Settings>(`
    select current_setting('server_version_num')::int / 10000 as major,
      current_setting('server_encoding') as encoding,
      'off' not in (current_setting('fsync'), current_setting('synchronous_commit')) as durable`)) as [
    Settings,
  ];
  if (major < OLDEST_MAJOR) {
    throw new IchidoError("config", `The ledger needs PostgreSQL ${OLDEST_MAJOR} or later, not ${major}.`);
  }
  if (encoding !== "UTF8") {
    throw new IchidoError(
      "config",
      `The ledger needs a UTF-8 database, and this one is ${encoding}. ` +
        "Make one with: createdb --encoding=UTF8 --template=template0 <name>",
    );
  }
  if (!durable) {
    logger.warn(
      {},
      "PostgreSQL has fsync or synchronous_commit off: if it crashes, messages may be sent twice",
    );
  }
}
