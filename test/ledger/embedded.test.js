import fs, { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { readHeartbeat } from "../../src/adapters/ledger/embedded/heartbeat.ts";
import { connectEmbedded } from "../../src/adapters/ledger/embedded/open.ts";
import { openBackend } from "../../src/adapters/ledger/embedded/thread/backend.ts";
import { RequestReader } from "../../src/adapters/ledger/embedded/thread/wire.ts";
import { StateFolder } from "../../src/adapters/ledger/state/state-folder.ts";
import { embeddedFolder, startProcess } from "../support/embedded.js";
import { scratchFolder } from "../support/scratch.js";

const ownerOf = (folder) => JSON.parse(readFileSync(join(folder, "owner.json"), "utf8"));
const numbers = async (database) => (await database.read("select n from t order by n")).map(({ n }) => n);
const upTo = (length) => Array.from({ length }, (_, n) => n);
const statementRuns = (folder) =>
  expect
    .poll(async () => (await readHeartbeat(new StateFolder(folder), 1000))?.running.session)
    .toBeGreaterThan(0);

async function connect(folder, limits, logger = console) {
  const database = await connectEmbedded(new StateFolder(folder), logger, limits);
  onTestFinished(() => database.close());
  return database;
}

/** Another process that owns a ledger with an empty table `t`. */
async function startOwner(wrapper) {
  const folder = await embeddedFolder();
  const owner = startProcess(folder, wrapper);
  await owner.ask("open");
  await owner.ask("query", "create table t (n int primary key)");
  return { folder, owner };
}

describe("creating the embedded ledger", () => {
  it("survives kill -9, a crowd and a long path, and keeps the result private", async () => {
    const folder = join(scratchFolder(), "とても長いフォルダ名 ".repeat(5), ".ichido");
    const killed = startProcess(folder);
    const opening = killed.ask("open").catch((error) => error.message);
    await expect.poll(() => existsSync(join(folder, "ledger.new", "base"))).toBe(true);
    await killed.kill();
    expect(await opening).toBe("exited");
    const { home } = ownerOf(folder);
    expect(statSync(home).mode & 0o777).toBe(0o700);

    const ids = await Promise.all(
      upTo(4).map(async () => {
        const one = startProcess(folder);
        await one.ask("open");
        const [{ id }] = await one.ask("query", "select id from ichido.installation");
        await one.ask("close");
        return id;
      }),
    );
    expect(new Set(ids).size).toBe(1);
    expect(existsSync(home)).toBe(false);
    expect(readdirSync(folder).sort()).toEqual([
      ".gitignore",
      "ledger",
      "ledgers.lock",
      "owner.lock",
      "users.lock",
    ]);
    expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("*\n");
    expect(statSync(folder).mode & 0o777).toBe(0o700);
  });

  it("never happens over a damaged one", async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, "ledger"));
    await expect((await connect(folder)).query("select")).rejects.toThrow("files are incomplete");
    expect(readdirSync(join(folder, "ledger"))).toEqual([]);
  });

  it("says why files cannot be opened", async () => {
    const folder = await embeddedFolder();
    writeFileSync(join(folder, "ledger", "PG_VERSION"), "12\n");
    await expect((await connect(folder)).query("select")).rejects.toThrow("files are incompatible");
  });

  it("needs a folder that it can write", async () => {
    const file = join(scratchFolder(), "file");
    writeFileSync(file, "");
    await expect(connect(join(file, ".ichido"))).rejects.toMatchObject({ kind: "config" });
  });
});

describe("durability", () => {
  it("syncs the log at every commit, and a table's file at a checkpoint", async () => {
    const ledger = join(await embeddedFolder(), "ledger");
    const backend = await openBackend(ledger, expect.unreachable);
    await backend.exec("create table t (n int)");
    const synced = [];
    const { fsyncSync } = fs;
    const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((fd) => {
      fsyncSync(fd);
      synced.push(fs.fstatSync(fd).ino);
    });
    onTestFinished(() => spy.mockRestore());
    const inode = async (path) =>
      statSync(join(ledger, (await backend.query(`select ${path} as p`)).rows[0].p)).ino;
    const log = await inode("'pg_wal/' || pg_walfile_name(pg_current_wal_lsn())");

    for (const n of upTo(100)) await backend.query("insert into t values ($1)", [n]);
    expect(synced.filter((ino) => ino === log)).toHaveLength(100);
    await backend.exec("checkpoint");
    expect(synced).toContain(await inode("pg_relation_filepath('t')"));
    await backend.close();
  });

  it("keeps every acknowledged commit, and no half of one, when the owner is killed", async () => {
    const { folder, owner } = await startOwner();
    const guest = await connect(folder);
    const acknowledged = [];
    const writers = upTo(4).map(async (writer) => {
      for (let n = writer + 1; ; n += 4) {
        await guest.transaction(async (sql) => {
          await sql.query("insert into t values ($1)", [n]);
          await sql.query("insert into t values ($1)", [-n]);
        });
        acknowledged.push(n);
        if (acknowledged.length === 200) void owner.kill();
        if (acknowledged.length > 300) return;
      }
    });
    for (const { reason } of await Promise.allSettled(writers))
      expect(reason?.kind ?? "unavailable").toBe("unavailable");

    const found = await numbers(guest);
    expect(ownerOf(folder).pid).toBe(process.pid);
    expect(found).toEqual(expect.arrayContaining(acknowledged));
    expect(found.map((n) => -n).reverse()).toEqual(found);
  });

  it("stops when the disk refuses the log, and loses nothing that it acknowledged", async () => {
    const folder = await embeddedFolder();
    const first = await connect(folder);
    await first.query("create table t (n int); insert into t values (1); select pg_switch_wal()");
    await first.close();
    // No file may grow past a few megabytes, and a log segment has sixteen.
    const owner = startProcess(folder, ["sh", "-c", 'ulimit -f 8192; exec "$@" 2>/dev/null', "sh"]);
    await owner.ask("open");
    await expect(owner.ask("query", "select pg_switch_wal(); insert into t values (2)")).rejects.toThrow(
      "unavailable",
    );
    await owner.kill();
    expect(await numbers(await connect(folder))).toEqual([1]);
  });

  it("restarts after its backend dies", async () => {
    const logger = { error: vi.fn() };
    const database = await connect(await embeddedFolder(), {}, logger);
    await database.query("create table t (n int); insert into t values (1)");
    await database.query("create function f() returns int language plpgsql as 'begin return f(); end'");
    await expect(database.query("insert into t values (2); select f()")).rejects.toMatchObject({
      kind: "unavailable",
    });
    expect(await numbers(database)).toEqual([1]);
    expect(logger.error).toHaveBeenCalledOnce();
  });
});

describe("sharing between processes", () => {
  it("fails no statement and repeats none while owners come and go", async () => {
    const { folder, owner } = await startOwner();
    const guests = [startProcess(folder), startProcess(folder)];
    await Promise.all(guests.map((guest) => guest.ask("open")));
    let next = 0;
    const work = async (one, until) => {
      while (next < until) await one.ask("query", "insert into t values ($1)", [next++]);
      await one.ask("close");
    };
    await Promise.all([work(owner, 100), work(guests[0], 300), work(guests[1], 500)]);
    expect(await numbers(await connect(folder))).toEqual(upTo(500));
  });

  it("lets a guest's transaction finish before the owner leaves", async () => {
    const { folder, owner } = await startOwner();
    const guest = await connect(folder);
    let closing;
    await guest.transaction(async (sql) => {
      closing = owner.ask("close");
      await expect
        .poll(() => readHeartbeat(new StateFolder(folder), 1000))
        .toEqual({ running: expect.anything() });
      await sql.query("insert into t values (1)");
    });
    await closing;
    expect(await numbers(guest)).toEqual([1]);
  });

  it.each(["kill", "freeze"])("rolls a guest back after a %s mid-transaction", async (fate) => {
    const { folder, owner } = await startOwner();
    const guest = startProcess(folder);
    await guest.ask("hold", "insert into t values (1)");
    await guest[fate]();
    expect(await owner.ask("query", "select n from t")).toEqual([]);
  });

  it("never takes the ledger from a frozen owner, and names it", async () => {
    const { folder, owner } = await startOwner();
    const guest = await connect(folder, { timeoutMs: 1000 });
    await vi.waitFor(() => guest.query("select"), { timeout: 60_000 });
    await owner.freeze();
    await expect(guest.read("select")).rejects.toThrow(
      `the process that has it open (${owner.pid}) does not answer`,
    );
    owner.thaw();
    await owner.ask("query", "insert into t values (1)");
    expect(await numbers(await connect(folder))).toEqual([1]);
    expect(ownerOf(folder).pid).toBe(owner.pid);
  });

  it("does not count time spent behind another's long statement", async () => {
    const { folder, owner } = await startOwner();
    const guest = await connect(folder, { timeoutMs: 1000, size: 2 });
    await vi.waitFor(() => guest.query("select"), { timeout: 60_000 });
    const long = owner.ask("query", "select pg_sleep(2.5)");
    await statementRuns(folder);
    // One waits for its answer, one to connect and one for a free connection.
    await Promise.all(upTo(3).map((n) => guest.query("insert into t values ($1)", [n])));
    await long;
    expect(await numbers(guest)).toEqual(upTo(3));
  });

  it("does not keep alive a process that forgets to close it", async () => {
    const { owner } = await startOwner();
    await owner.ask("leave");
    expect(await owner.exited).toEqual([0, null]);
  });
});

describe("upkeep", () => {
  it("vacuums, analyzes and checkpoints", async () => {
    const folder = await embeddedFolder();
    const database = await connect(folder);
    await database.query(`
      create table t with (autovacuum_vacuum_threshold = 10, autovacuum_vacuum_scale_factor = 0)
        as select generate_series(1, 1000) as n`);
    await database.query("delete from t where n <= 20");
    // Each of these moves the log on by a segment, as 16 MB of writes would.
    for (const n of upTo(10)) await database.query("insert into t select $1 from pg_switch_wal()", [n]);
    const state = `
      select vacuum_count > 0 and n_dead_tup = 0 as vacuumed, analyze_count > 0 as analyzed,
        pg_current_wal_lsn() - redo_lsn < 128 * 2 ^ 20 as checkpointed
      from pg_stat_user_tables, pg_control_checkpoint()`;
    await expect
      .poll(() => database.query(state))
      .toEqual([{ vacuumed: true, analyzed: true, checkpointed: true }]);
  });

  it("vacuums after a process too brief to reach a threshold", async () => {
    const folder = await embeddedFolder();
    const brief = await connect(folder);
    await brief.query("create table t as select generate_series(1, 100) as n");
    await brief.query("delete from t");
    await brief.close();
    expect(await (await connect(folder)).query("select pg_relation_size('t') as bytes")).toEqual([
      { bytes: "0" },
    ]);
  });
});

it("finds the same requests however the bytes are cut", () => {
  const packet = (type, size) => {
    const bytes = Buffer.alloc(4 + size, "S");
    bytes.writeInt32BE(bytes.length);
    return Buffer.concat([Buffer.from(type), bytes]);
  };
  const extended = Buffer.concat([packet("P", 9), packet("B", 40), packet("S", 0)]);
  const requests = [packet("", 12), extended, packet("Q", 7), extended, packet("X", 0)];
  const bytes = Buffer.concat(requests);
  const property = fc.property(
    fc.uniqueArray(fc.nat(bytes.length), { maxLength: 100, size: "max" }),
    (cuts) => {
      const edges = [0, ...cuts.sort((a, b) => a - b)];
      const reader = new RequestReader();
      expect(edges.flatMap((from, n) => reader.read(bytes.subarray(from, edges[n + 1])))).toEqual(requests);
    },
  );
  fc.assert(property, { seed: 1 });
});
