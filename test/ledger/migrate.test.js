import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { openDatabase } from "../../src/adapters/ledger/open-database.ts";
import { checkServer } from "../../src/adapters/ledger/postgres/check-server.ts";
import { migrate } from "../../src/adapters/ledger/postgres/migrate.ts";
import { connectPostgres } from "../../src/adapters/postgres/pooled-database.ts";
import { plainLogger } from "../../src/support/logger.ts";
import { queryOnce } from "../support/postgres-server.js";
import { lacks } from "../support/programs.js";
import { scratchDatabase, scratchFolder } from "../support/scratch.js";

const logger = plainLogger(() => undefined);
const uniqueName = () => `t${randomUUID().replaceAll("-", "")}`;

function connect(url) {
  const database = connectPostgres(url);
  onTestFinished(() => database.close());
  return database;
}

async function open(url) {
  const database = await openDatabase({ url, folder: scratchFolder(), logger });
  onTestFinished(() => database.close());
  return database;
}

function migrations(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const FIRST = { "2-first.sql": "create table ichido.t (n int); insert into ichido.t values (1);" };
const SECOND = { "10-second.sql": "do $$ begin update ichido.t set n = n + 1; end $$;" };

describe.skipIf(lacks("initdb"))("migrations", () => {
  it("run in numeric order, once, however many connections start together", async () => {
    const url = await scratchDatabase();
    const folder = migrations({ ...FIRST, ...SECOND });
    const results = await Promise.all(Array.from({ length: 6 }, () => migrate(connect(url), folder)));
    expect(results.flatMap(({ applied }) => applied)).toEqual(["2-first.sql", "10-second.sql"]);
    expect(results.map(({ version }) => version)).toEqual(Array(6).fill(10));
    expect(await queryOnce(url, "select n from ichido.t")).toEqual([{ n: 2 }]);
  });

  it("cost one query when there is nothing to do", async () => {
    const database = await open(await scratchDatabase());
    const read = vi.fn((text) => database.read(text));
    expect((await migrate({ read })).applied).toEqual([]);
    expect(read).toHaveBeenCalledOnce();
  });

  it("fill a gap in the numbers later", async () => {
    const database = connect(await scratchDatabase());
    await migrate(database, migrations({ ...FIRST, ...SECOND }));
    const later = migrations({ ...FIRST, ...SECOND, "5-between.sql": "select 1" });
    expect(await migrate(database, later)).toEqual({ version: 10, applied: ["5-between.sql"] });
  });

  it("leave nothing behind when one fails", async () => {
    const database = connect(await scratchDatabase());
    await expect(migrate(database, migrations({ ...FIRST, "3-bad.sql": "select 1/0" }))).rejects.toThrow(
      "zero",
    );
    expect(await database.query("select from pg_namespace where nspname = 'ichido'")).toEqual([]);
  });

  it("refuse two files with one number", async () => {
    const folder = migrations({ ...FIRST, "002-again.sql": "select 1" });
    await expect(migrate(connect(await scratchDatabase()), folder)).rejects.toThrow("have the number 2");
  });

  it("refuse a newer schema", async () => {
    const url = await scratchDatabase();
    await (await open(url)).query("insert into ichido.migrations values (9999, 'future')");
    await expect(open(url)).rejects.toMatchObject({
      kind: "config",
      message: expect.stringMatching(/newer Ichido.*9999/),
    });
  });

  it("need no more than an empty schema, and say so", async () => {
    const url = await scratchDatabase();
    const role = uniqueName();
    await queryOnce(url, `create role ${role} login`);
    const asRole = url.replace("postgres@", `${role}@`);
    await expect(open(asRole)).rejects.toThrow("create schema ichido authorization");
    await queryOnce(url, `create schema ichido; grant usage, create on schema ichido to ${role}`);
    expect(await (await open(asRole)).query("select id from ichido.installation")).toHaveLength(1);
  });
});

describe("the server check", () => {
  it("refuses PostgreSQL 14", async () => {
    const read = async () => [{ major: 14, encoding: "UTF8", durable: true }];
    await expect(checkServer({ read }, logger)).rejects.toThrow("PostgreSQL 15 or later, not 14");
  });

  it.skipIf(lacks("initdb"))("refuses a database that is not UTF-8", async () => {
    const name = uniqueName();
    await queryOnce(inject("postgresUrl"), `create database ${name} encoding 'EUC_JP' template template0`);
    await expect(open(new URL(name, inject("postgresUrl")).href)).rejects.toThrow("this one is EUC_JP");
  });

  it.skipIf(lacks("initdb"))("warns of a server that may forget commits", async () => {
    const url = await scratchDatabase();
    const warn = vi.fn();
    await checkServer(connect(url), { warn });
    expect(warn).not.toHaveBeenCalled();
    await checkServer(connect(`${url}?options=-c synchronous_commit=off`), { warn });
    expect(warn).toHaveBeenCalledOnce();
  });
});
