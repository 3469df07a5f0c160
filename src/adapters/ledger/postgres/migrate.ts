import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { IchidoError } from "../../../support/errors.ts";
import type { Database, Sql } from "../../postgres/database.ts";
import { LONG_TIMEOUT } from "../../postgres/deadline.ts";
import { SqlError } from "../../postgres/errors.ts";
import { INSUFFICIENT_PRIVILEGE, UNDEFINED_TABLE } from "../../postgres/sql-states.ts";

export interface Migrated {
  /** The number of the newest migration that the ledger has. */
  version: number;
  /** The files that this call applied. */
  applied: string[];
}

interface Migration {
  version: number;
  name: string;
}

const MIGRATIONS = fileURLToPath(new URL("migrations", import.meta.url));
/** "ichido" in ASCII. */
const LOCK_KEY = 0x69636869646f;

/** Applies every migration that the ledger lacks, all or none. Any number of processes may call it at once. */
export async function migrate(database: Database, folder = MIGRATIONS): Promise<Migrated> {
  const known = await listMigrations(folder);
  const version = known.at(-1)?.version ?? 0;
  return explainingPrivileges(async () => {
    if (missing(known, await appliedVersions(database)).length === 0) return { version, applied: [] };
    return { version, applied: await database.transaction((sql) => applyMissing(sql, known, folder)) };
  });
}

async function explainingPrivileges<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof SqlError && error.code === INSUFFICIENT_PRIVILEGE)) throw error;
    throw new IchidoError(
      "config",
      `The database role cannot set up the ledger: ${error.message}. Give it a schema of its own: ` +
        "create schema ichido authorization <role>.",
    );
  }
}

async function listMigrations(folder: string): Promise<Migration[]> {
  const migrations = (await readdir(folder))
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .map((name) => ({ version: Number.parseInt(name, 10), name }))
    .sort((a, b) => a.version - b.version);
  const duplicate = migrations.find(({ version }, index) => version === migrations[index - 1]?.version);
  if (duplicate) throw new Error(`Two migrations have the number ${duplicate.version}`);
  return migrations;
}

const APPLIED = "select version from ichido.migrations";

async function appliedVersions(database: Database): Promise<{ version: number }[]> {
  try {
    return await database.read(APPLIED);
  } catch (error) {
    if (error instanceof SqlError && error.code === UNDEFINED_TABLE) return [];
    throw error;
  }
}

function missing(known: Migration[], applied: { version: number }[]): Migration[] {
  const unknown = applied.find(({ version }) => !known.some((migration) => migration.version === version));
  if (unknown) {
    throw new IchidoError(
      "config",
      `The ledger was migrated by a newer Ichido: it has migration ${unknown.version}, ` +
        "which this version does not know. Upgrade Ichido.",
    );
  }
  return known.filter(({ version }) => !applied.some((row) => row.version === version));
}

async function applyMissing(sql: Sql, known: Migration[], folder: string): Promise<string[]> {
  await sql.query(`select pg_advisory_xact_lock(${LOCK_KEY})`, [], LONG_TIMEOUT);
  // "If not exists" would ask for the right to create schemas even when this one is there.
  const schemas = await sql.query("select from pg_namespace where nspname = 'ichido'");
  if (schemas.length === 0) await sql.query("create schema ichido");
  await sql.query(`
    create table if not exists ichido.migrations (
      version integer primary key,
      name text not null,
      applied_at timestamptz not null default now()
    )`);
  const pending = missing(known, await sql.query(APPLIED));
  for (const { version, name } of pending) {
    await sql.query(await readFile(join(folder, name), "utf8"), [], LONG_TIMEOUT);
    await sql.query("insert into ichido.migrations (version, name) values ($1, $2)", [version, name]);
  }
  return pending.map(({ name }) => name);
}

/** Says which ledger a migrated database holds. */
export async function installationId(sql: Sql): Promise<string> {
  const [row] = await sql.query<{ id: string }>("select id from ichido.installation");
  if (!row)
    throw new IchidoError("config", "The ledger has lost its installation row. Restore it from a backup.");
  return row.id;
}

/** The same for a database that may hold no ledger. It creates nothing. */
export async function findInstallation(database: Database): Promise<string | undefined> {
  const tables = await database.read(`
    select from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where n.nspname = 'ichido' and c.relname = 'installation'`);
  if (tables.length === 0) return undefined;
  return explainingPrivileges(
    async () => (await database.read<{ id: string }>("select id from ichido.installation"))[0]?.id,
  );
}
