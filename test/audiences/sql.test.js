import { describe, expect, onTestFinished, test, vi } from "vitest";
import { loadProject } from "../../src/app/config/load.ts";
import { openAudience } from "../../src/operations/launches/open-audience.ts";
import { startPgBouncer } from "../support/pgbouncer.js";
import { lacks } from "../support/programs.js";
import { birthdayShop, createProject } from "../support/project.js";
import { createShop, UNUSED_URL } from "../support/shop.js";

const MEMBERS = `create table members as select n as id, 'Name ' || n as name, 'gold' as rank from generate_series(1, 2500) n`;
const ALL = "select id as member_id, name, rank from members order by id";

async function open(audience, request, timezone = "Asia/Tokyo") {
  const project = await loadProject({
    config: birthdayShop(UNUSED_URL, { timezone, campaign: { audience } }),
  });
  return openAudience(project, { campaign: "birthday", period: "2026-10", ...request });
}

async function read(...args) {
  const rows = [];
  for await (const batch of (await open(...args)).batches()) rows.push(...batch);
  return rows;
}

const SESSIONS =
  "select query from pg_stat_activity where datname = current_database() and application_name = 'ichido'";

describe.skipIf(lacks("initdb"))("a SQL audience", () => {
  test("is what `send` uses without --audience", async () => {
    const shop = await createShop(MEMBERS);
    const audience = { database: shop.url, query: `${ALL};` };
    const project = await createProject(birthdayShop(UNUSED_URL, { campaign: { audience } }));
    const { code, json } = await project.run("send", "birthday", "--period", "2026-10", "--detach", "--json");
    expect([code, json.admitted, json.issued]).toEqual([0, 2500, { JPY: 2_500_000 }]);
  });

  test("is streamed, and lets go of the database when its reader leaves", async () => {
    const shop = await createShop("select");
    const query = "select generate_series(1, 2000000000) as member_id";
    for await (const batch of (await open({ database: shop.url, query })).batches()) {
      expect(batch.at(-1)).toEqual({ line: 1000, member: { member_id: "1000" } });
      break;
    }
    await vi.waitFor(async () => expect(await shop.run(SESSIONS)).toEqual([]), { timeout: 20_000 });
  });

  test.skipIf(lacks("pgbouncer"))(
    "works behind a transaction pooler, and leaves nothing in its sessions",
    async () => {
      const shop = await createShop(MEMBERS);
      const pooler = await startPgBouncer(shop.url);
      onTestFinished(() => pooler.stop());
      const audience = { database: pooler.through(shop.url), query: ALL };
      const reads = await Promise.all(Array.from({ length: 6 }, () => read(audience)));
      expect(reads.map((rows) => rows.length)).toEqual(Array(6).fill(2500));
    },
  );

  test("gets the period and the due date as values", async () => {
    const { url: database } = await createShop("select");
    const members = async (query, request) =>
      (await read({ database, query }, request)).map(({ member }) => member);
    expect(await members("select $1 as member_id", { period: "o'); --" })).toEqual([
      { member_id: "o'); --" },
    ]);
    const onlyDate = "select $2 + 1 as member_id";
    expect(await members(onlyDate, { label: "2026-10-31T15:00:00Z" })).toEqual([{ member_id: "2026-11-02" }]);
    await expect(members(onlyDate)).rejects.toThrow("must name a day");
  });

  test.for(["Asia/Tokyo", "America/Los_Angeles"])("keeps dates and numbers exact in %s", async (zone) => {
    const shop = await createShop("select");
    await shop.run(`alter database ${new URL(shop.url).pathname.slice(1)} set datestyle = 'SQL, DMY'`);
    const query = `select 9007199254740993 as "Member ID", date '2000-02-01' as birthday, date '2020-03-01' as joined,
      timestamp '2000-02-01 23:30' as dob, timestamptz '2000-02-01 00:00Z' as birth_date,
      timestamptz '2000-02-01 00:00' as date_of_birth, array[date '2020-03-01'] as visits,
      0.10 as rate, array[12345678901234567.89] as sums, 3 as points, true as vip, '{"a": [1]}'::jsonb as extra, null as nothing`;
    expect((await read({ database: shop.url, query }, {}, zone))[0].member).toEqual({
      member_id: "9007199254740993",
      birthday: "2000-02-01",
      dob: "2000-02-01",
      birth_date: "2000-02-01",
      date_of_birth: "2000-02-01",
      joined: "2020-03-01",
      visits: ["2020-03-01"],
      rate: "0.10",
      sums: ["12345678901234567.89"],
      points: 3,
      vip: true,
      extra: { a: [1] },
    });
  });

  test("names a bad row by its position", async () => {
    const { url: database } = await createShop("select");
    const rows = await read({
      database,
      query: "select * from (values ('a', 'A'), (null, 'B')) v (member_id, name)",
    });
    expect(rows[1]).toEqual({
      line: 2,
      problem: "member_id is missing; fill it in",
      fields: { member_id: null, name: "B" },
    });
  });

  test("cannot write, and says what is wrong with its query", async () => {
    const shop = await createShop(`${MEMBERS};
      create function wipe() returns int language sql as 'delete from members returning id'`);
    for (const [query, cause] of [
      ["select wipe() as member_id", "read-only"],
      ["select 1 as member_id) a; commit; delete from members; select * from (select 1", "multiple commands"],
      ["with gone as (delete from members returning id) select id as member_id from gone", "data-modifying"],
      ["select id from members where false", "no member_id"],
      ["select id as member_id, name, rank as name from members", 'two columns called "name"'],
      ["select * from membres", '"membres" does not exist'],
    ]) {
      await expect(read({ database: shop.url, query }), query).rejects.toThrow(cause);
    }
    expect(await shop.run("select from members")).toHaveLength(2500);
  });

  test("gives up on a slow query at its timeout, or when it is stopped", async () => {
    const shop = await createShop("select");
    const slow = { database: shop.url, query: "select 1 as member_id from pg_sleep(60)" };
    await expect(read({ ...slow, timeout: "200ms" })).rejects.toMatchObject({ kind: "unavailable" });
    await vi.waitFor(async () => expect(await shop.run(SESSIONS)).toEqual([]), { timeout: 20_000 });

    const stop = new AbortController();
    const reading = read(slow, { signal: stop.signal });
    await vi.waitFor(async () => expect((await shop.run(SESSIONS))[0].query).toMatch(/^fetch/), {
      timeout: 20_000,
    });
    stop.abort(new Error("stopped"));
    await expect(reading).rejects.toThrow("stopped");
  });
});

test.for([
  [{}, "give one of"],
  [{ file: "a.csv", query: "select 1" }, "give one of"],
  [{ query: "select 1" }, "database and query together"],
  [{ file: "a.csv", birthday: "dya" }, "audience.birthday: write one of: day, month"],
  [{ files: "a.csv" }, 'did you mean "file"'],
  [{ bigquery: { query: "select 1" }, birthday: "day" }, "@run_date"],
])("the audience %j is refused", async ([audience, message]) => {
  await expect(open(audience)).rejects.toThrow(message);
});
