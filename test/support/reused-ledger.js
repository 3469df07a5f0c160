import { queryOnce } from "./postgres-server.js";
import { createProject } from "./project.js";

let ledger;

/**
 * The URL of a PostgreSQL ledger with no records, for a file of many short tests that run one after another. It is
 * migrated once and emptied on each call, because migrating takes longer than such a test.
 */
export async function emptiedLedger(settings) {
  ledger ??= await migratedLedger(settings);
  await queryOnce(ledger.url, ledger.emptying);
  return ledger.url;
}

async function migratedLedger(settings) {
  const project = await createProject(settings, { ledger: "postgres" });
  await project.open();
  const url = project.database;
  const tables = await queryOnce(url, "select tablename as name from pg_tables where schemaname = 'ichido'");
  const findEmpty = tables.map(
    ({ name }) => `select '${name}' as name where not exists (table ichido.${name})`,
  );
  const empty = await queryOnce(url, findEmpty.join(" union all "));
  // A replica checks no foreign keys, so the order does not matter.
  const deletes = empty.map(({ name }) => `delete from ichido.${name};`);
  return { url, emptying: `set session_replication_role = replica; ${deletes.join(" ")}` };
}
