import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { withParameters } from "../../src/adapters/mysql/parameters.ts";
import { serverOf } from "../../src/adapters/mysql/server.ts";
import { Session } from "../../src/adapters/mysql/session.ts";
import { loadProject } from "../../src/app/config/load.ts";
import { openAudience } from "../../src/operations/launches/open-audience.ts";
import { event, openIntake, statuses } from "../support/intake.js";
import { startMariaDb } from "../support/mariadb-server.js";
import { startPgBouncer } from "../support/pgbouncer.js";
import { lacks } from "../support/programs.js";
import { birthdayShop, createProject } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { createShop, UNUSED_URL } from "../support/shop.js";
import { selfSigned, startSmtpServer } from "../support/smtp-server.js";

const ALL = "select id as member_id, name, tier from members order by id desc";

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

const membersOf = async (...args) => (await read(...args)).map(({ member }) => member);

const NO_MARIADB = lacks("mariadbd") || lacks("openssl");
/** Every test that needs MariaDB is in this file, so that it starts only once. */
let mariadb;
beforeAll(async () => {
  if (NO_MARIADB) return;
  // Shops' servers have settings like these. Each would spoil a result, unless Ichido set its own.
  const settings = {
    character_set_server: "ujis",
    default_time_zone: "-03:00",
    net_write_timeout: 1,
    secure_file_priv: "",
  };
  mariadb = await startMariaDb(settings, { tls: selfSigned() });
  await mariadb.createShop(`
    create user shop identified by 'p@ss/word'; grant all on *.* to shop; revoke super, connection admin on *.* from shop;
    set global init_connect = 'set names sjis, autocommit = 0, sql_select_limit = 7, sql_mode = NO_BACKSLASH_ESCAPES'`);
});
afterAll(() => mariadb?.remove());

/** The server's `init_connect` applies to this account, and not to root. */
const asShop = (url) => url.replace("root@", "shop:p%40ss%2Fword@");
async function createMariaShop(statements = "do 0") {
  const shop = await mariadb.createShop(statements);
  return { ...shop, url: asShop(shop.url) };
}

const DATABASES = [
  {
    name: "PostgreSQL",
    missing: lacks("initdb"),
    create: (statements = "select") => createShop(statements),
    numbers: (count) => `(select generate_series(1, ${count}) as seq) numbers`,
    nextDay: "$2 + 1",
    slowQuery: "select 1 as member_id from pg_sleep(60)",
    sessions:
      "select query as info from pg_stat_activity where datname = current_database() and application_name = 'ichido'",
    running: /^fetch/,
    wipe: "create function wipe() returns int language sql as 'delete from members returning id'",
    writes: [
      ["with gone as (delete from members returning id) select id as member_id from gone", "data-modifying"],
      ["select 1 as member_id) a; commit; delete from members; select * from (select 1", "multiple commands"],
      ["select id as member_id into copied from members", "INTO is not allowed"],
    ],
    notSelect: "syntax error",
  },
  {
    name: "MariaDB",
    missing: NO_MARIADB || lacks("initdb"),
    create: createMariaShop,
    numbers: (count) => `seq_1_to_${count}`,
    nextDay: "$2 + interval 1 day",
    // Unlike `sleep`, this does not look whether its client is still there.
    slowQuery: "select benchmark(10000000000, md5('slow')) as member_id",
    sessions: "select info from information_schema.processlist where db = database() and user = 'shop'",
    running: /benchmark/,
    wipe: "create function wipe() returns int begin delete from members; return 1; end",
    writes: [
      ["select 1 as member_id); commit; delete from members; select (1", "one select"],
      ["select id as member_id from members into outfile 'members.txt'", "one select"],
      ["select id as member_id from members limit 1 into dumpfile 'members.txt'", "one select"],
      ["select 1 as member_id /*! into outfile 'members.txt' */", "one select"],
      ["select 1) as member_id into outfile 'members.txt' from dual where (1", "SQL syntax"],
      ["load data local infile 'members.txt' into table members", "one select"],
      ["set global max_connections = 10", "one select"],
    ],
    notSelect: "one select",
  },
];

describe.for(DATABASES)("$name", ({ missing, create, numbers, ...dialect }) => {
  const MEMBERS = `create table members as
    select cast(seq as int) as id, concat('Name ', seq) as name, 'gold' as tier from ${numbers(2500)}`;
  const noSessionsIn = (shop) => expect.poll(() => shop.run(dialect.sessions)).toEqual([]);

  async function launchOf(audience) {
    const settings = birthdayShop(UNUSED_URL, {
      campaign: { audience },
      audiences: { columns: { tier: "rank" } },
    });
    const ichido = await (await createProject(settings)).open();
    const send = (request) => ichido.sendAll({ audience: undefined, detach: true, ...request });
    return { ichido, send };
  }

  describe.skipIf(missing)("an audience", () => {
    test("is what `send` uses without --audience", async () => {
      const shop = await create(MEMBERS);
      const { send } = await launchOf({ database: shop.url, query: `${ALL}; -- the end` });
      expect(await send()).toMatchObject({ admitted: 2500, issued: { JPY: 2_500_000 } });
    });

    test("keeps the query's order, whatever the last page holds", async () => {
      const { url: database } = await create(MEMBERS);
      for (const count of [0, 1000, 2500]) {
        const members = await membersOf({
          database,
          query: ALL.replace("order", `where id <= ${count} order`),
        });
        expect(members.map(({ member_id }) => Number(member_id))).toEqual(
          Array.from({ length: count }, (_, index) => count - index),
        );
      }
    });

    test("is streamed, and lets go of the database when its reader leaves", async () => {
      const shop = await create();
      const query = `select seq as member_id from ${numbers(2_000_000_000)}`;
      for await (const batch of (await open({ database: shop.url, query })).batches()) {
        expect(batch.at(-1)).toEqual({ line: 1000, member: { member_id: "1000" } });
        break;
      }
      await noSessionsIn(shop);
    });

    test("gets the period and the due date as values", async () => {
      const { url: database } = await create();
      const period = "o\\'); -- $2 🎂";
      const query = "select $1 as member_id, '$1; ?' as note /* $1 */";
      expect(await membersOf({ database, query }, { period })).toEqual([
        { member_id: period, note: "$1; ?" },
      ]);
      const onlyDate = { database, query: `select ${dialect.nextDay} as member_id` };
      expect(await membersOf(onlyDate, { label: "2026-10-31T15:00:00Z" })).toEqual([
        { member_id: "2026-11-02" },
      ]);
      await expect(membersOf(onlyDate)).rejects.toThrow("must name a day");
    });

    test("names a bad row by its position", async () => {
      const { url: database } = await create();
      const query = "select 'a' as member_id, 'A' as name union all select null, 'B'";
      expect((await read({ database, query }))[1]).toMatchObject({
        line: 2,
        problem: "member_id is missing; fill it in",
        fields: { member_id: null, name: "B" },
      });
    });

    test("cannot write, and says what is wrong with its query", async () => {
      const shop = await create(`${MEMBERS}; ${dialect.wipe}`);
      for (const [query, cause] of [
        ["select wipe() as member_id", /read.only/i],
        ["select id as member_id from members for update", /read.only/i],
        ["delete from members returning id as member_id", dialect.notSelect],
        ["drop table members", dialect.notSelect],
        ["truncate members", dialect.notSelect],
        ["select 1 as member_id; drop table members", dialect.notSelect],
        ...dialect.writes,
        ["select id from members where false", "no member_id"],
        ["select id as member_id, name, tier as name from members", 'two columns called "name"'],
        ["select * from membres", /membres. does(n't| not) exist/],
      ]) {
        const error = await read({ database: shop.url, query }).catch((thrown) => thrown);
        expect(error, query).toMatchObject({ kind: "audience" });
        expect(error.message, query).toMatch(cause);
      }
      expect(await shop.run("select id from members")).toHaveLength(2500);
      expect(existsSync(join(mariadb?.folder ?? "", "data", new URL(shop.url).pathname, "members.txt"))).toBe(
        false,
      );
    });

    test("gives up on a slow query at its timeout, or when it is stopped", async () => {
      const shop = await create();
      const slow = { database: shop.url, query: dialect.slowQuery };
      await expect(read({ ...slow, timeout: "300ms" })).rejects.toMatchObject({ kind: "unavailable" });
      await noSessionsIn(shop);

      const stop = new AbortController();
      const reading = read(slow, { signal: stop.signal });
      await expect
        .poll(async () => (await shop.run(dialect.sessions)).map(({ info }) => info))
        .toEqual([expect.stringMatching(dialect.running)]);
      stop.abort(new Error("stopped"));
      await expect(reading).rejects.toThrow("stopped");
    });

    test("a refused login names the server, and not the password", async () => {
      const { url } = await create();
      const database = Object.assign(new URL(url), { username: "nobody", password: "hunter2" }).href;
      const error = await read({ database, query: "select 1" }).catch((thrown) => thrown);
      expect(error).toMatchObject({ kind: "config", message: expect.stringMatching(/127.0.0.1.*nobody/) });
      expect(error.message).not.toContain("hunter2");
    });

    test("a connection that is cut in mid-stream issues nothing", async () => {
      const proxy = await startProxy((await create()).url);
      onTestFinished(() => proxy.close());
      const query = `select seq as member_id, 'A' as name, 'gold' as tier from ${numbers(2_000_000_000)}`;
      const { send, ichido } = await launchOf({ database: proxy.url, query });
      await expect(send({ onRows: (rows) => rows > 0 && proxy.cut() })).rejects.toMatchObject({
        kind: "unavailable",
        message: expect.stringMatching(/SQL at 127.0.0.1:\d+\/\w+ is unavailable/),
      });
      expect(await ichido.rows()).toEqual([]);
    });
  });

  describe.skipIf(missing)("a member lookup", () => {
    const PEOPLE = `create table members (id bigint primary key, name varchar(20));
      insert into members values (0, 'Zero'), (123, '愛子'), (9007199254740993, 'Ben')`;
    const BY_ID = "select id as member_id, name from members where id = any($1)";

    async function lookupOf(members) {
      const { intake, grants } = await openIntake(await createProject(birthdayShop(UNUSED_URL, { members })));
      return { grants, submit: (...ids) => intake.submit(ids.map((id) => event(id))) };
    }

    test("takes only the very id, and sees today's rows", async () => {
      const shop = await create(PEOPLE);
      const { submit, grants } = await lookupOf({ database: shop.url, query: BY_ID });
      const strangers = ["00123", "A-77", "9007199254740992", "\\'); drop table members; --", "7"];
      expect(statuses(await submit("123", "9007199254740993", ...strangers))).toEqual([
        "admitted",
        "admitted",
        ...strangers.map(() => "rejected"),
      ]);
      await shop.run("insert into members values (7, 'Chie')");
      await submit("7");
      expect((await grants()).map(({ member }) => member.name)).toEqual(["愛子", "Ben", "Chie"]);
    });

    test("asks for a retry if its query writes, or does not pick by id", async () => {
      const shop = await create(PEOPLE);
      for (const [query, reason] of [
        ["delete from members where id = any($1) returning id as member_id", dialect.notSelect],
        [`select seq as member_id from ${numbers(9000)} where 1 = 1 or seq = any($1)`, "more rows than ids"],
      ]) {
        const { submit } = await lookupOf({ database: shop.url, query });
        expect(await submit("123")).toEqual([{ status: "retry", reason: expect.stringContaining(reason) }]);
      }
      expect(await shop.run("select id from members")).toHaveLength(3);
    });

    test("asks for a retry while the network is dead, and then connects again", async () => {
      const proxy = await startProxy((await create(PEOPLE)).url);
      onTestFinished(() => proxy.close());
      const { submit } = await lookupOf({ database: proxy.url, query: BY_ID, timeout: "300ms" });
      const admits = (id) => expect.poll(async () => statuses(await submit(id))).toEqual(["admitted"]);
      await admits("0");
      proxy.silence();
      expect(await submit("123")).toEqual([
        { status: "retry", reason: expect.stringContaining("no answer") },
      ]);
      proxy.restore();
      await admits("123");
    });
  });
});

describe.skipIf(lacks("initdb"))("PostgreSQL alone", () => {
  test.skipIf(lacks("pgbouncer"))(
    "works behind a transaction pooler, and leaves nothing in its sessions",
    async () => {
      const shop = await createShop("select");
      const pooler = await startPgBouncer(shop.url);
      onTestFinished(() => pooler.stop());
      const audience = {
        database: pooler.through(shop.url),
        query: "select generate_series(1, 2500) as member_id",
      };
      const reads = await Promise.all(Array.from({ length: 6 }, () => read(audience)));
      expect(reads.map((rows) => rows.length)).toEqual(Array(6).fill(2500));
    },
  );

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
});

describe.skipIf(NO_MARIADB)("MariaDB alone", () => {
  test("keeps numbers, bits, bytes and JSON exact", async () => {
    const { url: database } = await createMariaShop(`
      create table members (member_id bigint unsigned, card int(5) zerofill, points int, rate decimal(20, 2), weight float,
        vip tinyint(1), stars tinyint(1), active bit(1), banned bit(1), flags bit(64), uuid binary(4), email varbinary(40),
        salt blob, extra json, size enum('S', 'M'), since year, nothing text);
      insert into members values (18446744073709551615, 123, -3, 12345678901234567.80, 0.1, 0, 5, 1, 0, 9007199254740993,
        'abcd', 'Hana@shop.example', 0xff00, '{"a": [1, "🎂"]}', 'M', 2020, null)`);
    expect(await membersOf({ database, query: "select * from members" })).toEqual([
      {
        member_id: "18446744073709551615",
        card: "00123",
        points: -3,
        rate: "12345678901234567.80",
        weight: 0.1,
        vip: 0,
        stars: 5,
        active: true,
        banned: false,
        flags: "9007199254740993",
        uuid: "\\x61626364",
        email: "Hana@shop.example",
        salt: "\\xff00",
        extra: { a: [1, "🎂"] },
        size: "M",
        since: 2020,
      },
    ]);
  });

  test.for([
    ["Asia/Tokyo", "2000-02-02"],
    ["America/Los_Angeles", "2000-02-01"],
  ])("reads a DATETIME as stored, and a TIMESTAMP as a moment, in %s", async ([zone, day]) => {
    const { url: database } = await createMariaShop(`
      set time_zone = '+00:00', sql_mode = '';
      create table members (member_id int, dob datetime, joined datetime(3), birthday timestamp null, seen timestamp(3) null, due date);
      insert into members values
        (1, '2000-02-01 23:30', '2020-03-08 02:30:00.5', '2000-02-01 23:30', '2020-11-01 09:30:00.25', '2020-03-01'),
        (2, 0, 0, 0, 0, 0), (3, '1990-00-00', null, null, null, null)`);
    const query = "select *, date(birthday) as day from members order by member_id";
    const [full, zeros, partial] = await read({ database, query }, {}, zone);
    expect(full.member).toEqual({
      member_id: "1",
      dob: "2000-02-01",
      joined: "2020-03-08T02:30:00.500",
      birthday: day,
      day,
      seen: "2020-11-01T09:30:00.250Z",
      due: "2020-03-01",
    });
    expect(zeros.member).toEqual({ member_id: "2" });
    expect(partial.problem).toMatch("dob is not a day in the calendar");
  });

  test("reads every character set as the same text", async () => {
    const names = {
      sjis: "表示 ソ能ｶﾅ",
      cp932: "髙﨑 ①㈱～",
      ujis: "山田 鷗ｶﾅ",
      eucjpms: "髙﨑 ①㈱",
      utf8mb4: "𠮷田 🎂",
      latin1: "García €",
    };
    const columns = Object.keys(names).map((charset) => `${charset} varchar(20) character set ${charset}`);
    const shop = await createMariaShop(
      `create table members (会員 int, ${columns}, windows varchar(9) character set sjis)`,
    );
    await shop.run("insert into members values (1, ?, 0xfbfc8740)", [Object.values(names)]);
    // A column that is declared as sjis may hold the bytes of Windows' characters.
    const query = `select 会員 as member_id, ${Object.keys(names)}, windows as 別名
      from members where sjis like '表示%' and date_format($2, '%Y-%m') = $1`;
    expect(await membersOf({ database: shop.url, query }, { label: "2026-10-31" })).toEqual([
      { member_id: "1", ...names, 別名: "髙①" },
    ]);
  });

  test("reads Windows' characters in a ujis column, and refuses bytes that are no character", async () => {
    const { url: database } = await createMariaShop(`
      create table members (member_id int, name varchar(9) character set ujis);
      insert into members values (1, concat(0xada1, binary convert(_utf8mb4 0xe9ab99 using eucjpms))), (2, 0xa9a1)`);
    expect(await read({ database, query: "select * from members order by 1" })).toMatchObject([
      { member: { name: "①髙" } },
      { problem: expect.stringContaining("name has a character that cannot be read as ujis") },
    ]);
  });

  test("puts a TIMESTAMP on its own day in summer and in winter, on a server that knows no zones", async () => {
    const { url: database } = await createMariaShop(`
      set time_zone = '+00:00';
      create table members (member_id int, seen timestamp null, noted datetime);
      insert into members values
        (1, '2026-01-15 04:30', '2026-01-15 00:30'), (2, '2026-07-15 04:30', '2026-07-15 23:30'), (3, null, null)`);
    const query = `select member_id, date(m.\`seen\`) as a, cast(seen as date) as b, date(noted) as c, 'date(seen)' as d,
      date(convert_tz(seen, @@time_zone, '+00:00')) as e, seen between '2026-01-14' and '2026-01-15' as f,
      $2 - interval 1 day > seen as g, seen >= date('2026-01-15') as h, '2026-01-15' <= seen as i,
      date((select max(seen) as seen from members o where o.member_id = m.member_id)) as j from members m order by 1`;
    for (const label of ["2026-07-16", "2026-12-01"]) {
      expect(await membersOf({ database, query }, { label }, "America/New_York")).toMatchObject([
        {
          a: "2026-01-14",
          b: "2026-01-14",
          c: "2026-01-15",
          d: "date(seen)",
          e: "2026-01-15",
          f: 1,
          h: 0,
          i: 0,
          j: "2026-01-14",
        },
        { a: "2026-07-15", b: "2026-07-15", c: "2026-07-15", f: 0, g: Number(label === "2026-12-01") },
        { member_id: "3" },
      ]);
    }
  });

  test("puts a TIMESTAMP on its own day when the query reads it as text", async () => {
    const { url: database } = await createMariaShop(`
      set time_zone = '+00:00';
      create table members (member_id int, seen timestamp null, born date);
      insert into members values (1, '2026-01-15 04:30', '1990-01-01')`);
    const query = `select member_id, left(seen, 10) as a, substring(seen from 6 for 5) as b, seen like '%-01-14 %' as c,
      convert(seen, date) as d, cast(seen as char(10)) as e, concat('on ', seen) as f,
      concat(timestampdiff(hour, seen, '2026-01-15 01:30'), ' h') as g, left(coalesce(seen, seen), 10) as h,
      seen from members where born < $2`;
    expect(await membersOf({ database, query }, { label: "2026-07-16" }, "America/New_York")).toMatchObject([
      {
        a: "2026-01-14",
        b: "01-14",
        c: 1,
        d: "2026-01-14",
        e: "2026-01-14",
        f: "on 2026-01-14 23:30:00",
        g: "1 h",
        h: "2026-01-14",
        seen: expect.stringMatching(/^2026-01-15T04:30:00/),
      },
    ]);
  });

  test("follows a TIMESTAMP through aliases, and refuses a name that may be of two types", async () => {
    const { url: database } = await createMariaShop(`
      set time_zone = '+00:00';
      create table members (member_id int, seen timestamp null);
      create table visits (member_id int, seen datetime);
      insert into members values (1, '2026-01-15 04:30');
      insert into visits values (1, '2026-01-15 00:30')`);
    const inSummer = (query) => membersOf({ database, query }, { label: "2026-07-16" }, "America/New_York");
    const joined = "from members m join visits as v using (member_id)";
    expect(await inSummer(`select member_id, date(m.seen) as a, date(v.seen) as b ${joined}`)).toMatchObject([
      { a: "2026-01-14", b: "2026-01-15" },
    ]);
    expect(
      await inSummer(`select member_id, date(t.last) as a, date(own) as b, date(visit) as c
        from (select member_id, max(m.seen) as last, m.seen own, v.seen as visit ${joined} group by 1, 3, 4) t`),
    ).toMatchObject([{ a: "2026-01-14", b: "2026-01-14", c: "2026-01-15" }]);
    // Words such as `from`, `is` and `day` stand where an alias of the column could.
    expect(
      await inSummer(`select member_id, extract(day from seen) as a, date(if(seen is null, now(), seen)) as b
        from (select member_id, seen as day, seen from members) t`),
    ).toMatchObject([{ a: 14, b: "2026-01-14" }]);
    expect(
      await inSummer(`select member_id, date(last) as a, left(noted, 10) as b
        from (select member_id, case when true then members.seen end as last from members) t
        join (select visits.seen as noted, member_id from visits) v using (member_id)`),
    ).toMatchObject([{ a: "2026-01-14", b: "2026-01-15" }]);
    await expect(
      inSummer(`select member_id, date(t.seen) as a from (select member_id, v.seen ${joined}) t`),
    ).rejects.toThrow("t.seen may be a timestamp or a column of another type");

    const dayOf = (value) =>
      inSummer(`select member_id, date(chosen) as a from (select member_id, ${value} as chosen ${joined}) t`);
    for (const value of [
      "case when v.seen is not null then m.seen else null end",
      "coalesce(null, m.seen, now())",
      "if(member_id, m.seen, null)",
      "max(m.seen + interval 1 minute)",
      "coalesce(m.seen, timestampadd(day, v.member_id, v.seen))",
    ])
      expect(await dayOf(value), value).toMatchObject([{ a: "2026-01-14" }]);
    for (const value of [
      "case when true then v.seen else m.seen end",
      "case when true then m.seen else v.seen end",
      "least(m.seen, v.seen)",
      "if(true, v.seen, m.seen)",
    ])
      await expect(dayOf(value), value).rejects.toThrow("chosen may be a timestamp");
    expect(await inSummer(`select member_id, date(least(m.seen, v.seen)) as a ${joined}`)).toMatchObject([
      { a: "2026-01-14" },
    ]);
  });

  test("a lookup rejects alone an id that the column's character set cannot hold", async () => {
    const shop = await createMariaShop(`create table members (id varchar(9) character set sjis, name text);
      insert into members values ('会1', 'A'), ('b', 'B')`);
    const members = {
      database: shop.url,
      query: "select id as member_id, name from members where id in ($1)",
    };
    const { intake } = await openIntake(await createProject(birthdayShop(UNUSED_URL, { members })));
    expect(statuses(await intake.submit(["🎂", "会1", "B"].map((id) => event(id))))).toEqual([
      "rejected",
      "admitted",
      "rejected",
    ]);
  });

  test("the server waits for a slow reader, for longer than its own net_write_timeout", async () => {
    const shop = await createMariaShop();
    const query = "select seq as member_id, repeat('x', 5000) as note from seq_1_to_10000";
    const blocked = `select id from information_schema.processlist
      where db = database() and user = 'shop' and state = 'Writing to net' and time >= 2`;
    let rows = 0;
    for await (const batch of (await open({ database: shop.url, query })).batches()) {
      if (rows === 0) await expect.poll(() => shop.run(blocked), { interval: 200 }).toHaveLength(1);
      rows += batch.length;
    }
    expect(rows).toBe(10_000);
  });

  test("a query that fails after its first rows is an error, which quotes no value", async () => {
    const { url: database } = await createMariaShop(`create function checked(n int) returns int
      begin declare result int default if(n < 1500, n, 'Aiko'); return result; end`);
    const error = await read({
      database,
      query: "select checked(seq) as member_id from seq_1_to_2000",
    }).catch((thrown) => thrown);
    expect(error).toMatchObject({
      kind: "audience",
      message: expect.stringContaining("Incorrect integer value"),
    });
    expect(error.message).not.toContain("Aiko");
  });

  test("a session does not offer its files to the server", async () => {
    const session = new Session(
      serverOf((await createMariaShop("create table copied (line text)")).url),
      60_000,
    );
    onTestFinished(() => session.close());
    await session.connect();
    await expect(session.run("load data local infile 'none.txt' into table copied")).rejects.toThrow(
      "disabled the local infile capability",
    );
  });

  test("connects with TLS or a socket, as the URL says", async () => {
    const { url } = await createMariaShop();
    const query = `select concat('cipher ', variable_value) as member_id
      from information_schema.session_status where variable_name = 'ssl_cipher'`;
    const cipherOf = async (database) => (await membersOf({ database, query }))[0].member_id;
    const ca = `sslrootcert=${join(mariadb.folder, "cert.pem")}`;
    const otherName = url.replace("127.0.0.1", "localhost");
    for (const database of [
      `${url}?sslmode=verify-full&${ca}`,
      `${otherName}?sslmode=verify-ca&${ca}`,
      `${url}?sslmode=no-verify`,
    ])
      expect(await cipherOf(database), database).toMatch(/^cipher \w/);
    for (const database of [`${url}?sslmode=verify-full`, `${url}?sslmode=require`, `${otherName}?${ca}`])
      await expect(cipherOf(database), database).rejects.toMatchObject({
        kind: "config",
        message: expect.stringContaining("cert"),
      });
    expect(await cipherOf(`${url.replace("mysql:", "mariadb:")}?socket=${mariadb.socket}&charset=utf8`)).toBe(
      "cipher",
    );
  });
});

test.skipIf(NO_MARIADB)(
  "the EC-CUBE example tells the day's birthdays and the lapsed buyers, if they want mail",
  async () => {
    const fileOf = (name) => readFileSync(join("examples", "ec-cube", name), "utf8");
    const [shop, mail] = await Promise.all([createMariaShop(fileOf("seed.sql")), startSmtpServer()]);
    const project = await createProject(parse(fileOf("ichido.yaml")));
    const ichido = await project.open({ environment: { ECCUBE_DATABASE_URL: shop.url, SMTP_URL: mail.url } });
    const told = () =>
      mail.mails
        .splice(0)
        .flatMap(({ to }) => to)
        .sort();

    expect(await ichido.send({ campaign: "birthday", period: "2027-02-28" })).toMatchObject({
      coupons: 3,
      deliveries: { sent: 2, skipped: 1 },
    });
    expect(told()).toEqual(["hana@example.com", "ren@example.com"]);

    const lapsedOn = async (period) =>
      (await ichido.sampleSegment({ segment: "lapsed", period })).sample.map(({ name }) => name);
    expect(await lapsedOn("2027-03-01")).toEqual(["鈴木 健太"]);
    expect(await lapsedOn("2027-03-02")).toEqual(["鈴木 健太", "渡辺 さくら"]);
    await ichido.send({ campaign: "comeback", period: "2027-03-01" });
    expect(told()).toEqual(["kenta@example.com"]);
  },
);

test.for([
  ["a = $1 and b in ($2);\n-- end", "a = ONE and b in (TWO)\n-- end"],
  ["id = ANY ( $1 ) or id >= any($1)", "id  in (ONE) or id >= any(ONE)"],
  [`'$1' "it\\"s $1" \`$1\` 'a''$1' a$1 $1a $3 $10`, `'$1' "it\\"s $1" \`$1\` 'a''$1' a$1 $1a $3 $10`],
  ["# it's $1\n$1 -- it's\n/* it's */ 1--$2; 2", "# it's $1\nONE -- it's\n/* it's */ 1--TWO; 2"],
])("MySQL's parameters in %j", ([query, filled]) => {
  expect(withParameters(query, ["ONE", "TWO"])).toBe(filled);
});

test.for([
  ["mysql://shop:hunter2/x@127.0.0.1/shop", "cannot be used"],
  ["mysql://shop:12/hunter2=@127.0.0.1/shop", "after its host"],
  ["mysql://shop:12?hunter2@127.0.0.1/shop", "after its host"],
  ["mysql://shop:hunter2%@127.0.0.1/shop", "percent-encoded"],
  ["mysql://shop:hunter2@127.0.0.1/shop?ssl-mode=REQUIRED", "its only options are sslmode"],
  ["mysql://shop:hunter2@127.0.0.1/shop?multipleStatements=true", "its only options"],
  ["mysql://shop:hunter2@127.0.0.1/shop?sslmode=on", "one of verify-full"],
  ["mysql://shop:hunter2@127.0.0.1/shop?sslmode=verify-ca", "needs sslrootcert"],
])("the URL %s is refused without its password", ([url, cause]) => {
  expect(() => serverOf(url)).toThrow(cause);
  expect(() => serverOf(url)).not.toThrow("hunter2");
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
