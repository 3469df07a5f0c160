import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { inspect } from "node:util";
import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { connectPostgres } from "../../src/adapters/postgres/pooled-database.ts";
import { queryOnce } from "../support/postgres-server.js";
import { freePort, lacks } from "../support/programs.js";
import { startProxy } from "../support/proxy.js";
import { scratchDatabase } from "../support/scratch.js";

const UNAVAILABLE = { kind: "unavailable" };
const OTHERS = "from pg_stat_activity where datname = current_database() and application_name = 'ichido'";

function connect(url, limits) {
  const database = connectPostgres(url, limits);
  onTestFinished(() => database.close());
  return database;
}

async function failureOf(url) {
  try {
    return await connect(url).query("select");
  } catch (error) {
    expect(inspect(error)).not.toContain("s3cret");
    return error;
  }
}

async function behindProxy(limits) {
  const url = await scratchDatabase();
  await queryOnce(url, "create table t (n int)");
  const proxy = await startProxy(url);
  onTestFinished(proxy.close);
  const database = connect(proxy.url, limits);
  await vi.waitFor(() => database.query("select"), { timeout: 60_000 });
  return { url, proxy, database };
}

describe("a database that cannot be reached", () => {
  it.each([
    "",
    "mysql://me:s3cret@127.0.0.1/shop",
    "host=127.0.0.1 password=s3cret",
    "postgres://me:s3cret@127.0.0.1:port/shop",
    "postgres://me:1/s3cret@127.0.0.1/shop",
    "postgres://me:s3cret#1@127.0.0.1/shop",
    "postgres://me:s3cret@127.0.0.1/shop?sslrootcert=/no/such/file",
  ])("is a config error if its URL is %j", (url) => {
    const error = vi.fn(() => connectPostgres(url));
    expect(error).toThrow(expect.objectContaining({ kind: "config" }));
    expect(inspect(error.mock.results[0].value)).not.toContain("s3cret");
  });

  it("is unavailable if nothing listens", async () => {
    const port = await freePort();
    const error = await failureOf(`postgres://me:s3cret@127.0.0.1:${port}/shop`);
    expect(error).toMatchObject({
      ...UNAVAILABLE,
      message: expect.stringContaining(`127.0.0.1:${port}/shop`),
    });
  });

  // The shared server trusts everyone, so these refusals are played back.
  it.each([
    ["config", "28P01", 'password authentication failed for user "me"'],
    ["config", "08P01", "SASL authentication failed"],
    ["unavailable", "08P01", "no more connections allowed (max_client_conn)"],
    ["unavailable", "57P03", "the database system is starting up"],
  ])("is %s if it answers %s %s", async (kind, code, text) => {
    const reply = Buffer.from(`E....SFATAL\0C${code}\0M${text}\0\0`);
    reply.writeInt32BE(reply.length - 1, 1);
    const server = createServer((socket) => socket.once("data", () => socket.end(reply)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const error = await failureOf(`postgres://me:s3cret@127.0.0.1:${server.address().port}/shop`);
    expect(error).toMatchObject({ kind, message: expect.stringContaining(text) });
  });

  it("keeps no socket open after a login that the driver gives up", async () => {
    const askForPassword = Buffer.from("R\0\0\0\x17\0\0\0\x0aUNKNOWN-SASL1\0\0", "latin1");
    const server = createServer((socket) => socket.once("data", () => socket.write(askForPassword)));
    const closed = once(server, "connection").then(([socket]) => once(socket, "close"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const error = await failureOf(`postgres://me:s3cret@127.0.0.1:${server.address().port}/shop`);
    expect(error).toMatchObject({ kind: "config", message: expect.stringContaining("SASL") });
    await closed;
  });
});

describe.skipIf(lacks("initdb"))("trouble with PostgreSQL", () => {
  it("is a config error if the database or role does not exist", async () => {
    const url = inject("postgresUrl");
    for (const wrong of [new URL("nowhere", url).href, url.replace("postgres@", "nobody:s3cret@")]) {
      expect(await failureOf(wrong)).toMatchObject({
        kind: "config",
        message: expect.stringContaining("not exist"),
      });
    }
  });

  it("is an outage if it has no connection to spare", async () => {
    const url = inject("postgresUrl");
    const role = `t${randomUUID().replaceAll("-", "")}`;
    await queryOnce(url, `create role ${role} login connection limit 0`);
    expect(await failureOf(url.replace("postgres@", `${role}@`))).toMatchObject(UNAVAILABLE);
  });

  it("leaves a connection that has turned read-only", async () => {
    const { database } = await behindProxy();
    await database.query("set default_transaction_read_only = on");
    await expect(database.query("insert into t values (1)")).rejects.toMatchObject(UNAVAILABLE);
    expect(await database.query("insert into t values (2) returning n")).toEqual([{ n: 2 }]);
  });

  it("outlives the end of its idle connections", async () => {
    const { url, database } = await behindProxy();
    await Promise.all([1, 2, 3].map(() => database.query("select")));
    expect(await queryOnce(url, `select pg_terminate_backend(pid, 60000) ${OTHERS}`)).toHaveLength(3);
    expect(await database.read("select 1 as n")).toEqual([{ n: 1 }]);
  });

  it("does not repeat a transaction whose connection is cut, and recovers", async () => {
    const { proxy, database } = await behindProxy();
    const work = vi.fn(async (sql) => {
      await sql.query("insert into t values (1)");
      proxy.cut();
      proxy.restore();
    });
    await expect(database.transaction(work)).rejects.toMatchObject(UNAVAILABLE);
    expect(work).toHaveBeenCalledOnce();
    expect(await database.read("select n from t")).toEqual([]);
  });

  it("repeats a read and a BEGIN that meet silence, but never a write", async () => {
    const { proxy, database } = await behindProxy({ timeoutMs: 1500 });
    const silenceOld = () => {
      proxy.silence();
      proxy.restore();
    };
    silenceOld();
    await expect(database.query("insert into t values (1)")).rejects.toThrow("no answer within 1.5 s");
    await database.query("select");
    silenceOld();
    await database.transaction((sql) => sql.query("insert into t values (2)"));
    silenceOld();
    expect(await database.read("select n from t")).toEqual([{ n: 2 }]);
  });

  it("ends every wait on a silent network, however many there are", async () => {
    const { proxy, database } = await behindProxy({ timeoutMs: 300, size: 2 });
    proxy.silence();
    const results = await Promise.allSettled(Array.from({ length: 2000 }, () => database.query("select")));
    expect(new Set(results.map(({ reason }) => reason?.kind))).toEqual(new Set(["unavailable"]));
  });

  it("closes on a silent network", async () => {
    const { proxy, database } = await behindProxy();
    proxy.silence();
    const stuck = database
      .query("select", [], { timeoutMs: Number.POSITIVE_INFINITY })
      .catch((error) => error);
    await nextTurn();
    await database.close();
    expect(await stuck).toMatchObject(UNAVAILABLE);
  });

  it("ends the waits for a connection when it closes", async () => {
    const { proxy, database } = await behindProxy({ size: 2, timeoutMs: 600_000 });
    proxy.silence();
    // One waits for its answer, one to connect and one for a free connection.
    const waits = Promise.allSettled([1, 2, 3].map(() => database.query("select")));
    await nextTurn();
    await database.close();
    expect((await waits).map(({ reason }) => reason?.kind)).toEqual(Array(3).fill("unavailable"));
  });

  it("drops every idle connection when one turns out to be silent", async () => {
    const { proxy, database } = await behindProxy();
    await Promise.all([1, 2, 3].map(() => database.query("select")));
    proxy.silence();
    proxy.restore();
    await expect(database.query("select", [], { timeoutMs: 100 })).rejects.toMatchObject(UNAVAILABLE);
    expect(await database.query("select 1 as n")).toEqual([{ n: 1 }]);
  });

  it("cancels a statement that it gave up on", async () => {
    const { url, database } = await behindProxy();
    await expect(database.query("select pg_sleep(600)", [], { timeoutMs: 1000 })).rejects.toMatchObject(
      UNAVAILABLE,
    );
    await expect.poll(() => queryOnce(url, `select query ${OTHERS}`)).toEqual([]);
  });

  it("gets both sides of a real deadlock through", async () => {
    const database = connect(`${await scratchDatabase()}?options=-c deadlock_timeout=20`);
    let begun = 0;
    const lockBoth = (first, second) =>
      database.transaction(async (sql) => {
        await sql.query("select pg_advisory_xact_lock($1)", [first]);
        begun++;
        await vi.waitUntil(() => begun >= 2, { timeout: 60_000 });
        await sql.query("select pg_advisory_xact_lock($1)", [second]);
      });
    await Promise.all([lockBoth(1, 2), lockBoth(2, 1)]);
    expect(begun).toBeGreaterThan(2);
  });
});
