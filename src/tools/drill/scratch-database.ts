import { randomBytes } from "node:crypto";
import { onlyRow } from "../../adapters/ledger/postgres/rows.ts";
import { SqlError } from "../../adapters/postgres/errors.ts";
import { connectPostgres } from "../../adapters/postgres/pooled-database.ts";
import { INSUFFICIENT_PRIVILEGE } from "../../adapters/postgres/sql-states.ts";
import { IchidoError, messageOf } from "../../support/errors.ts";
import { DatabaseLink } from "./database-link.ts";

export interface ScratchDatabase {
  url: string;
  drop(): Promise<void>;
}

const TIMEOUT_MS = 5 * 60_000;

/** A new database on the server in `serverUrl`. The one that the URL names is only connected to. */
export async function createScratchDatabase(serverUrl: string): Promise<ScratchDatabase> {
  const name = `ichido_drill_${randomBytes(6).toString("hex")}`;
  // The driver accepts some connection strings that are not URLs, but the scratch database needs a URL.
  if (!URL.canParse(serverUrl))
    throw new IchidoError("usage", "Write --database as postgres://user:password@host:5432/database.");
  try {
    await queryOnce(serverUrl, `create database ${name} template template0 encoding 'UTF8'`);
  } catch (error) {
    if (!(error instanceof SqlError && error.code === INSUFFICIENT_PRIVILEGE)) throw error;
    throw new IchidoError("usage", "The drill makes a database of its own, so its role needs CREATEDB.");
  }
  const scratch = {
    url: Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href,
    async drop(): Promise<void> {
      await queryOnce(serverUrl, `drop database ${name} with (force)`).catch((cause) => {
        throw new IchidoError("unavailable", `Drop the database ${name} by hand: ${messageOf(cause)}`, {
          cause,
        });
      });
    },
  };
  try {
    await checkLeadsTo(scratch.url, name);
    return scratch;
  } catch (error) {
    await scratch.drop();
    throw error;
  }
}

/** Checks the URL through a proxy, as workers will use it. A pooler could route any name to a real database. */
async function checkLeadsTo(url: string, name: string): Promise<void> {
  const link = await DatabaseLink.open(url);
  try {
    const reached = onlyRow(await queryOnce<{ name: string }>(link.url, "select current_database() as name"));
    if (reached.name !== name) throw new Error(`it leads to the database ${reached.name}`);
  } catch (cause) {
    throw new IchidoError(
      "usage",
      `The drill cannot reach its scratch database through its own proxy on 127.0.0.1 (${messageOf(cause)}). ` +
        "Name the server itself, not a pooler, with an sslmode that does not check the host's name.",
      { cause },
    );
  } finally {
    link.close();
  }
}

async function queryOnce<Row>(url: string, text: string): Promise<Row[]> {
  const database = connectPostgres(url);
  try {
    return await database.query<Row>(text, undefined, { timeoutMs: TIMEOUT_MS });
  } finally {
    await database.close();
  }
}
