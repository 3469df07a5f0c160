import type { Database, Sql } from "../../postgres/database.ts";
import { LONG_TIMEOUT } from "../../postgres/deadline.ts";

/** Names are quoted for use in SQL. */
interface CopiedTable {
  name: string;
  /** Every column that can be written. */
  columns: string;
}

const PAGE_CHARACTERS = 2_000_000;
const MAX_PAGE_ROWS = 5000;

/** The migrations table is left out: each side keeps its own. */
const TABLES = `
  select quote_ident(relname) as name,
    string_agg(quote_ident(attname), ', ' order by attnum) as columns
  from pg_class join pg_attribute on attrelid = pg_class.oid
  where relnamespace = 'ichido'::regnamespace and relkind = 'r' and relname <> 'migrations'
    and attnum > 0 and not attisdropped and attgenerated = ''
  group by relname order by relname`;

const FOREIGN_KEYS = `
  select conrelid::regclass::text as owner, quote_ident(conname) as name, pg_get_constraintdef(oid) as definition
  from pg_constraint where connamespace = 'ichido'::regnamespace and contype = 'f' and conparentid = 0`;

const SEQUENCES =
  "select format('ichido.%I', sequencename) as name from pg_sequences where schemaname = 'ichido'";

export async function lockTables(sql: Sql): Promise<void> {
  await sql.query(`lock table ${listOf(await sql.query<CopiedTable>(TABLES))}`, [], LONG_TIMEOUT);
}

/**
 * Makes the `ichido` schema in the transaction `target` hold what the one in `source` does, and returns
 * the row counts. Both must have the same migrations. All that it knows of them comes from the catalog.
 */
export async function replaceContents(source: Database, target: Sql): Promise<Record<string, number>> {
  const run = (text: string): Promise<unknown> => target.query(text, [], LONG_TIMEOUT);
  const tables = await source.query<CopiedTable>(TABLES);
  // Without its foreign keys a schema loads in any order, cycles included. Adding them back checks them.
  const keys = await target.query<{ owner: string; name: string; definition: string }>(FOREIGN_KEYS);
  for (const { owner, name } of keys) await run(`alter table ${owner} drop constraint ${name}`);
  // What triggers would derive is copied like everything else.
  for (const { name } of tables) await run(`alter table ichido.${name} disable trigger user`);
  await run(`set constraints all immediate; truncate ${listOf(tables)}`);

  const rows: Record<string, number> = {};
  for (const table of tables) {
    await source.transaction((sql) => copyRows(table, sql, target));
    const [expected, found] = await Promise.all([countRows(table, source), countRows(table, target)]);
    if (found !== expected) throw new Error(`Copied ${found} of the ${expected} rows of ${table.name}`);
    rows[table.name] = found;
  }
  await copySequences(source, target);

  for (const { name } of tables) await run(`alter table ichido.${name} enable trigger user`);
  for (const key of keys) await run(`alter table ${key.owner} add constraint ${key.name} ${key.definition}`);
  // A table that the planner believes to be empty gets worse plans than one it knows nothing of.
  for (const { name } of tables) if (rows[name]) await run(`analyze ichido.${name}`);
  return rows;
}

/** Rows travel in PostgreSQL's own text form, so no value is rounded through a JavaScript type. */
async function copyRows({ name, columns }: CopiedTable, source: Sql, target: Sql): Promise<void> {
  await source.query(
    `declare pages no scroll cursor for select row(t.*)::text as text from ichido.${name} t`,
  );
  for (let size = 1; ; ) {
    const page = (await source.query<{ text: string }>(`fetch ${size} from pages`, [], LONG_TIMEOUT)).map(
      (row) => row.text,
    );
    if (page.length === 0) return;
    await target.query(
      `insert into ichido.${name} (${columns}) overriding system value
       select ${columns} from unnest($1::text[]::ichido.${name}[])`,
      [page],
      LONG_TIMEOUT,
    );
    const characters = page.reduce((sum, text) => sum + text.length, 0);
    size = Math.min(size * 2, MAX_PAGE_ROWS, Math.ceil((page.length * PAGE_CHARACTERS) / characters));
  }
}

async function countRows({ name }: CopiedTable, sql: Sql): Promise<number> {
  const [row] = await sql.query<{ count: string }>(`select count(*) from ichido.${name}`, [], LONG_TIMEOUT);
  return Number(row?.count);
}

async function copySequences(source: Sql, target: Sql): Promise<void> {
  for (const { name } of await source.query<{ name: string }>(SEQUENCES)) {
    const [state] = await source.query<{ last_value: string; is_called: boolean }>(`select * from ${name}`);
    await target.query("select setval($1, $2, $3)", [name, state?.last_value, state?.is_called]);
  }
}

function listOf(tables: CopiedTable[]): string {
  return tables.map(({ name }) => `ichido.${name}`).join(", ");
}
