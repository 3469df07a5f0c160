import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { describeSchedule } from "../../src/app/cli/views/schedule.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { Metrics } from "../../src/app/metrics/metrics.ts";
import { scheduleAfterRestore } from "../../src/domain/ledger/restore.ts";
import { coveredUnitOf } from "../../src/domain/schedules/audience-dates.ts";
import { areFew } from "../../src/domain/schedules/bad-rows.ts";
import { cancel } from "../../src/operations/brakes/cancel.ts";
import { send } from "../../src/operations/launches/send.ts";
import { eraseMember } from "../../src/operations/members/erase.ts";
import { trigger } from "../../src/operations/schedules/trigger.ts";
import { systemClock } from "../../src/support/clock.ts";
import { lacks } from "../support/programs.js";
import { createProject, LEDGERS, membersCsv } from "../support/project.js";
import { emptiedLedger } from "../support/reused-ledger.js";
import { openScheduler, scheduledShop } from "../support/schedules.js";
import { API_KEYS, openService } from "../support/service.js";
import { createShop } from "../support/shop.js";

// 2 October 2026 is a Friday.
const tokyo = (time) => `${time}+09:00`;
const WEEKDAYS = "0 9 * * 1-5";
const BY_BIRTHDAY = { once: "year", audience: { file: "birthdays.csv", birthday: "day" } };
const PUSH_MODE = {
  project: "shop",
  mode: "push",
  callers: { audience: "a", serviceAccounts: ["a@shop.example"] },
};

/** One member for each day of a leap year, whose id is that day, such as `10-02`. */
const EVERY_DAY = Array.from({ length: 366 }, (_, index) =>
  new Date(Date.UTC(2000, 0, index + 1)).toISOString().slice(5, 10),
);
const COUPON = { currency: "JPY", amount: 300, validFor: "30d" };
const birthdays = (...extra) =>
  ["member_id,name,email,birthday", ...extra, ...EVERY_DAY.map((day) => `${day},Aoi,,2000-${day}`), ""].join(
    "\n",
  );

/** A birthday campaign whose schedule has been watched since `time`, in Tokyo unless it has an offset. */
async function shopSince(time, campaign, { ledger, ...settings } = {}) {
  const configOf = (changes, more) =>
    scheduledShop({
      campaign: { coupon: COUPON, ...BY_BIRTHDAY, ...campaign, ...changes },
      ...settings,
      ...more,
    });
  const database = ledger || lacks("initdb") ? {} : { database: await emptiedLedger(scheduledShop()) };
  const project = await createProject(configOf({}, database), { members: 1, ...(ledger && { ledger }) });
  project.write("birthdays.csv", birthdays());
  const zoned = (text) => (text.endsWith("Z") ? text : tokyo(text));
  const shop = {
    project,
    process: await openScheduler(project, zoned(time)),
    async at(...times) {
      for (const each of times) await shop.process.at(zoned(each));
    },
    /** Restarts with another config. */
    async deploy(when, changes, more) {
      project.configure(configOf(changes, more));
      const starting = await openScheduler(project, zoned(when));
      await starting.scheduler.start();
      await starting.scheduler.stop();
      shop.process = await openScheduler(project, zoned(when));
    },
    trigger(when, now = when) {
      shop.process.setTime(zoned(now));
      return trigger(shop.process.context, { campaign: "birthday", scheduledAt: zoned(`${when}:00`) });
    },
    granted: async () => (await shop.process.granted()).sort(),
    report: () => shop.process.report(),
    lost: async () => (await shop.report()).lostDays.map(({ day }) => day),
    metrics: () => new Metrics(shop.process.context).scrape(),
    rewrite: (change) => shop.process.context.ledger.schedules.update("birthday", change),
  };
  await shop.at(time);
  return shop;
}

const october = (from, to, prefix = "2026 10-") =>
  Array.from({ length: to - from + 1 }, (_, index) => prefix + String(from + index).padStart(2, "0"));

describe.for(LEDGERS)("on $ledger", ({ ledger, missing }) => {
  test.skipIf(missing)(
    "a weekday schedule with a bad row reaches the weekend, and the row once it is mended",
    async () => {
      const shop = await shopSince("2026-10-02T08:00", { schedule: WEEKDAYS }, { ledger });
      shop.project.write("birthdays.csv", birthdays("typo,Ren,ren@example.com,1990-10-033"));
      await shop.at("2026-10-02T09:00", "2026-10-05T09:00");
      expect(await shop.granted()).toEqual(october(2, 5));
      expect(await shop.report()).toMatchObject({
        lastError: null,
        lostDays: [],
        badRows: { count: 1, reread: true, rows: [{ line: 2, memberId: "typo" }] },
        firings: [{ covers: ["2026-10-03", "2026-10-04"] }, { covers: [] }],
      });

      shop.project.write("birthdays.csv", birthdays("typo,Ren,ren@example.com,1990-10-03"));
      await shop.at("2026-10-06T10:00");
      expect(await shop.granted()).toEqual([...october(2, 6), "2026 typo"]);
      expect((await shop.report()).badRows).toMatchObject({ count: 0, rows: [] });
    },
  );
});

describe("bad rows", () => {
  test("are few up to a tenth of the rows, or up to ten if that is at most half", () => {
    const few = [
      [1, 2],
      [10, 20],
      [11, 110],
      [1000, 10_000],
    ];
    const many = [
      [1, 1],
      [2, 3],
      [11, 109],
      [1001, 10_000],
    ];
    expect([...few, ...many].filter((counts) => areFew(...counts))).toEqual(few);
  });

  test("are listed in status, the API and the metrics, without addresses", async () => {
    const shop = await shopSince("2026-10-02T08:00", {}, { apiKeys: API_KEYS });
    const twice = ["mio@example.com,Mio,,1990-10-02", "mio@example.com,Mia,,1990-10-02"];
    shop.project.write("birthdays.csv", birthdays("ren,#N/A,ren@example.com,1990-10-02", ...twice));
    await shop.at("2026-10-02T09:00");
    const report = await shop.report();
    const status = describeSchedule(report).join("\n");
    expect(status).toContain('2026-10-02, line 2, member "ren": name holds the spreadsheet error');
    expect(status).toContain('2026-10-02, line 3: member_id "…" is also on line 4');
    expect(await shop.metrics()).toContain('ichido_schedule_bad_rows{campaign="birthday"} 3');
    const stored = [...(await shop.process.context.ledger.schedules.all())];
    expect(JSON.stringify([stored, shop.process.logs])).not.toContain("example.com");

    // Its worker needs timers that ring, or it could not finish a claim and stop.
    const clock = { ...systemClock, now: shop.process.context.clock.now };
    const service = await openService(shop.project, { clock });
    const { json } = await service.get("/v1/schedules");
    expect(json.schedules[0].badRows).toEqual(report.badRows);
  });

  test("no longer name a member who is erased", async () => {
    const shop = await shopSince("2026-10-02T08:00");
    shop.project.write("birthdays.csv", birthdays("mio,A,,1990-10-02", "mio,B,,1990-10-02", "ren,C,,?"));
    const named = async () =>
      new Set(JSON.stringify(await shop.rewrite((state) => state)).match(/\b(?:mio|ren)\b/g));
    await shop.at("2026-10-02T09:00");
    expect(await named()).toEqual(new Set(["mio", "ren"]));
    await eraseMember(shop.process.context, { memberId: "mio" });
    expect(await named()).toEqual(new Set(["ren"]));
    await shop.at("2026-10-02T12:00");
    expect(await named()).toEqual(new Set(["ren"]));
  });

  test("are measured against the whole table, not against the day's few birthdays", async () => {
    const shop = await shopSince("2026-10-02T08:00");
    shop.project.write("birthdays.csv", birthdays(...october(1, 30, "x").map((id) => `${id},Ren,,unknown`)));
    await shop.at("2026-10-02T09:00");
    expect(await shop.granted()).toEqual(["2026 10-02"]);
    expect(describeSchedule(await shop.report())).toContain("    and 10 more");
  });

  test.for([
    ["too many", {}, 100, "Of 466 rows that is too many"],
    ["one under skipInvalid: false", { skipInvalid: false }, 1, "remove skipInvalid: false"],
  ])("refuse the launch if they are %s", async ([, settings, count, advice]) => {
    const shop = await shopSince("2026-10-02T08:00", { schedule: { cron: "0 9 * * *", ...settings } });
    shop.project.write("birthdays.csv", birthdays(...october(1, count, "x").map((id) => `${id},Ren,,?`)));
    await shop.at("2026-10-02T09:00");
    expect(await shop.granted()).toEqual([]);
    expect((await shop.report()).lastError).toContain(advice);
    expect(await shop.metrics()).toContain('ichido_schedule_failing{campaign="birthday"} 1');
  });

  test("that are mended after the catch-up time, or after a cancel, are not sent to", async () => {
    const shop = await shopSince("2026-10-02T08:00", { schedule: { cron: "0 9 * * *", catchUp: "2d" } });
    shop.project.write("birthdays.csv", birthdays("late,A,,?", "cancelled,B,,?"));
    await shop.at("2026-10-02T09:00", "2026-10-03T09:00", "2026-10-04T09:00");
    await cancel(shop.process.context, { campaign: "birthday" });
    shop.project.write("birthdays.csv", birthdays("late,A,,1990-10-02", "cancelled,B,,1990-10-04"));
    await shop.at("2026-10-04T12:00");
    expect(await shop.granted()).toEqual(october(2, 4));
  });

  test("of a fixed list give the mended member one coupon, not one for each day", async () => {
    const shop = await shopSince("2026-10-02T08:00", { once: "day", audience: "members.csv" });
    shop.project.write("members.csv", `${membersCsv(1)}m2,,,gold\n`);
    await shop.at("2026-10-02T09:00", "2026-10-03T09:00");
    expect(describeSchedule(await shop.report()).at(-1)).toBe("    ichido send birthday --period 2026-10-03");
    shop.project.write("members.csv", membersCsv(2));
    await shop.at("2026-10-04T08:00", "2026-10-04T09:00");
    expect((await shop.granted()).filter((grant) => grant.endsWith("m2"))).toEqual(["2026-10-04 m2"]);
    expect((await shop.report()).badRows.count).toBe(0);
  });
});

describe("a firing covers every day since the last", () => {
  test.for([
    ["0 9 * * 1", "2026-10-05", "2026-10-12", october(5, 12)],
    ["0 9 1 * *", "2026-10-01", "2026-11-01", [...october(1, 31), "2026 11-01"]],
    [WEEKDAYS, "2028-12-29", "2029-01-01", ["2028 12-29", "2028 12-30", "2028 12-31", "2029 01-01"]],
    [
      WEEKDAYS,
      "2027-02-26",
      "2027-03-01",
      ["02-26", "02-27", "02-28", "02-29", "03-01"].map((id) => `2027 ${id}`),
    ],
    [WEEKDAYS, "2032-02-27", "2032-03-01", ["02-27", "02-28", "02-29", "03-01"].map((id) => `2032 ${id}`)],
  ])("%s from %s to %s", async ([schedule, first, second, expected]) => {
    const shop = await shopSince(`${first}T08:00`, { schedule });
    await shop.at(`${first}T09:00`, `${second}T09:00`);
    expect(await shop.granted()).toEqual(expected);
  });

  test("or every month, under birthday: month", async () => {
    const audience = { file: "birthdays.csv", birthday: "month" };
    const shop = await shopSince("2026-11-01T08:00", { schedule: "0 9 1 */2 *", audience });
    shop.project.write("birthdays.csv", "member_id,name,birthday\noct,A,1990-10-09\ndec,B,1990-12-24\n");
    await shop.at("2026-11-01T09:00", "2027-01-01T09:00");
    expect(await shop.granted()).toEqual(["2026 dec"]);
  });

  test("after a move from 09:00 to 08:00 at 08:30", async () => {
    const shop = await shopSince("2026-10-02T08:00");
    await shop.at("2026-10-02T09:00", "2026-10-03T08:29");
    await shop.deploy("2026-10-03T08:30", { schedule: "0 8 * * *" });
    await shop.at("2026-10-04T08:00");
    expect(await shop.granted()).toEqual(october(2, 4));
  });

  test("after such a move on the schedule's first day", async () => {
    const shop = await shopSince("2026-10-03T08:20");
    await shop.deploy("2026-10-03T08:30", { schedule: "0 8 * * *" });
    await shop.at("2026-10-04T08:00");
    expect(await shop.granted()).toEqual(october(3, 4));
  });

  test("but not a day that was sent by hand under another event's name", async () => {
    const shop = await shopSince("2026-10-02T08:00", { once: "event", schedule: WEEKDAYS });
    await shop.at("2026-10-02T09:00");
    await send(shop.process.context, { campaign: "birthday", period: "2026-10-03", detach: true });
    await shop.at("2026-10-05T09:00");
    expect((await shop.granted()).slice(1, 3)).toEqual([
      "2026-10-03 10-03",
      "2026-10-04T09:00:00+09:00 10-04",
    ]);
  });

  test.for([
    ["America/Los_Angeles", "2026-10-02T16:00Z", "Asia/Tokyo", "2026-10-04T00:00Z", october(2, 4)],
    ["Asia/Tokyo", "2026-10-02T00:00Z", "America/Los_Angeles", "2026-10-03T16:00Z", october(2, 3)],
  ])("after the zone changes from %s", async ([timezone, last, changed, next, expected]) => {
    const hoursAfter = (hours) => new Date(Date.parse(last) + hours * 3_600_000).toISOString();
    const shop = await shopSince(hoursAfter(-1), {}, { timezone });
    await shop.at(last, hoursAfter(9));
    await shop.deploy(hoursAfter(9), {}, { timezone: changed });
    await shop.at(next);
    expect(await shop.granted()).toEqual(expected);
  });

  test("but no day before the schedule existed, and none that it spent out of the config", async () => {
    const shop = await shopSince("2026-10-03T12:00", { schedule: WEEKDAYS });
    await shop.at("2026-10-05T09:00");
    await shop.deploy("2026-10-05T12:00", { schedule: undefined });
    await shop.deploy("2026-10-20T12:00");
    await shop.at("2026-10-21T09:00");
    expect(await shop.granted()).toEqual([...october(4, 5), "2026 10-21"]);
    expect(await shop.lost()).toEqual([]);
  });

  test("but none from before a restore was accepted, and reads no bad row again", async () => {
    const shop = await shopSince("2026-10-02T08:00");
    shop.project.write("birthdays.csv", birthdays("typo,Ren,,?"));
    await shop.at("2026-10-02T09:00");
    shop.project.write("birthdays.csv", birthdays("typo,Ren,,1990-10-02"));
    await shop.rewrite((state) => scheduleAfterRestore(state, Date.parse(tokyo("2026-10-05T12:00"))));
    await shop.at("2026-10-06T09:00");
    expect(await shop.granted()).toEqual(["2026 10-02", "2026 10-06"]);
  });

  test("but not for a fixed list, nor under cover: none", async () => {
    const audience = { ...BY_BIRTHDAY.audience, cover: "none" };
    for (const campaign of [{ once: "day", audience: "members.csv" }, { audience }]) {
      const shop = await shopSince("2026-10-02T08:00", { schedule: WEEKDAYS, ...campaign });
      await shop.at("2026-10-02T09:00", "2026-10-05T09:00");
      expect(await shop.granted()).toHaveLength(2);
    }
    const config = scheduledShop({ campaign: { audience: { file: "members.csv", cover: "day" } } });
    await expect(loadConfig({ config })).rejects.toThrow("does not depend on the date");
  });

  test("but a schedule for December only names the other months, and does not send them", async () => {
    const shop = await shopSince("2026-12-31T08:00", { schedule: "0 9 * 12 *" });
    await shop.at("2026-12-31T09:00", "2027-12-01T09:00");
    expect(await shop.granted()).toEqual(["2026 12-31", "2027 12-01"]);
    expect(await shop.lost()).toHaveLength(334);
  });

  test.for([
    ["where birth_month = extract(month from @run_date)", "year", "month"],
    ["where month(birth) = month(@run_date) and y = date_format(@run_date, '%Y-%m')", "year", "month"],
    ["where born = date_format(@run_date, '%m-%d')", "year", "day"],
    ["where m = EXTRACT(MONTH FROM @run_date) and d = extract(day from @run_date)", "year", "day"],
    ["where joined = date_trunc(@run_date, month)", "year", "month"],
    ["where due = @period", "day", "day"],
    ["where due = @period", "year", null],
    ["where lapsed", "day", null],
  ])("a query %s under once: %s covers each %s", ([query, once, unit]) => {
    expect(coveredUnitOf({ bigquery: { query } }, once)).toBe(unit);
  });
});

describe.skipIf(lacks("initdb"))("a query with the due date", () => {
  async function queried(query, campaign) {
    const { url: database } = await createShop("select 1");
    return shopSince("2026-10-30T08:00", { schedule: WEEKDAYS, audience: { database, query }, ...campaign });
  }

  test("gets each covered day's own date and period", async () => {
    const shop = await queried("select $1 || '/' || to_char($2, 'DD') as member_id, 'A' as name", {
      once: "month",
    });
    await shop.at("2026-10-30T09:00", "2026-11-02T09:00");
    expect(await shop.granted()).toEqual([
      "2026-10 2026-10/30",
      "2026-10 2026-10/31",
      "2026-11 2026-11/01",
      "2026-11 2026-11/02",
    ]);
  });

  test("gives a member who is due on several days one coupon for each firing", async () => {
    const query = `select id as member_id, 'A' as name
      from (values ('always', '[,]'), ('weekend', '[2026-10-31,2026-11-01]'), ('friday', '[2026-10-30,2026-10-31]')) as t (id, due)
      where due::daterange @> $2`;
    const shop = await queried(query, { once: "day", expectedMembers: { min: 1 } });
    await shop.at("2026-10-30T09:00", "2026-11-02T09:00");
    expect(await shop.granted()).toEqual([
      "2026-10-30 always",
      "2026-10-30 friday",
      "2026-11-01 weekend",
      "2026-11-02 always",
    ]);
    expect((await shop.report()).lastError).toBeNull();
  });

  test("that fails on one day still launches the others, and names that day in the end", async () => {
    const query = "select $2::text as member_id, 1 / (extract(day from $2)::int - 1) as name";
    const shop = await queried(query, { schedule: { cron: WEEKDAYS, catchUp: "1h" } });
    await shop.at("2026-10-30T09:00", "2026-11-02T09:00", "2026-11-02T10:00");
    expect(await shop.granted()).toEqual(["2026 2026-10-30", "2026 2026-10-31", "2026 2026-11-02"]);
    expect(await shop.lost()).toEqual(["2026-11-01"]);
  });
});

describe("triggers", () => {
  const triggered = (settings) => shopSince("2026-10-01T00:00", { schedule: undefined }, settings);

  test("cover the days since the last trigger, and leave out a bad row", async () => {
    const shop = await triggered();
    shop.project.write("birthdays.csv", birthdays("typo,Ren,,?"));
    expect(await shop.trigger("2026-10-02T09:00")).toMatchObject({ admitted: 1 });
    expect(await shop.trigger("2026-10-05T09:00")).toMatchObject({ admitted: 3 });
    expect(await shop.trigger("2026-10-05T09:00")).toMatchObject({ status: "repeat" });
    expect(await shop.granted()).toEqual(october(2, 5));
    expect((await shop.report()).badRows.count).toBe(1);
  });

  test("are not misled by one with a mistyped year", async () => {
    const shop = await triggered();
    await shop.trigger("2072-10-02T09:00", "2026-10-02T09:00");
    await shop.trigger("2026-10-02T09:00");
    await shop.trigger("2026-10-05T09:00");
    expect(await shop.granted()).toEqual([...october(2, 5), "2072 10-02"]);
    expect(await shop.lost()).toEqual([]);
  });

  test("owe nothing for the time that their campaign was out of the config", async () => {
    const shop = await triggered();
    await shop.trigger("2026-10-02T09:00");
    await shop.deploy("2026-10-02T12:00", { audience: undefined });
    await shop.deploy("2026-10-20T08:00");
    await shop.trigger("2026-10-20T09:00");
    expect(await shop.granted()).toEqual(["2026 10-02", "2026 10-20"]);
  });

  test("take up failed days where no scheduler runs, or name them", async () => {
    const shop = await triggered({ google: PUSH_MODE });
    rmSync(`${shop.project.folder}/birthdays.csv`);
    for (const day of ["01", "07"]) await expect(shop.trigger(`2026-10-${day}T09:00`)).rejects.toThrow();
    shop.project.write("birthdays.csv", birthdays());
    await shop.trigger("2026-10-09T09:00");
    expect(await shop.granted()).toEqual(october(2, 9));
    expect(await shop.lost()).toEqual(["2026-10-01"]);
  });
});

describe("downtime that is longer than catchUp", () => {
  test("names each lost day, with a command that sends it", async () => {
    const shop = await shopSince("2026-10-01T08:00");
    await shop.at("2026-10-12T12:00");
    expect(await shop.granted()).toEqual(october(6, 12));
    const commands = october(1, 5, "ichido send birthday --period 2026-10-");
    expect(shop.process.logs.flatMap(({ command }) => command ?? [])).toEqual(commands);
    expect(describeSchedule(await shop.report()).slice(2)).toEqual(commands.map((each) => `    ${each}`));
    expect(await shop.metrics()).toContain('ichido_schedule_skipped_days{campaign="birthday"} 5');

    await send(shop.process.context, { campaign: "birthday", period: "2026-10-03", detach: true });
    expect(await shop.granted()).toContain("2026 10-03");
    expect(await shop.lost()).toEqual(["01", "02", "04", "05"].map((day) => `2026-10-${day}`));
    await shop.at("2026-10-13T12:00");
    expect(await shop.metrics()).toContain('ichido_schedule_skipped_days{campaign="birthday"} 0');
  });

  test("names the weekend that a lost Monday stood for", async () => {
    const shop = await shopSince("2026-10-02T08:00", { schedule: { cron: WEEKDAYS, catchUp: "1d" } });
    await shop.at("2026-10-02T09:00", "2026-10-06T09:00");
    expect(await shop.lost()).toEqual(october(3, 5, "2026-10-"));
  });

  test("names a fixed list's firing only until a later one replaces it", async () => {
    const shop = await shopSince("2026-10-01T08:00", {
      once: "month",
      audience: "members.csv",
      schedule: "0 9 1 * *",
    });
    await shop.at("2026-10-31T09:00");
    expect(await shop.lost()).toEqual(["2026-10-01"]);
    await shop.at("2026-11-01T09:00");
    expect([await shop.lost(), await shop.granted()]).toEqual([[], ["2026-11 m1"]]);
  });

  test("keeps the stored state small after years", async () => {
    const shop = await shopSince("2020-01-01T08:00", { schedule: { cron: "* * * * *", catchUp: "1h" } });
    await shop.at("2026-10-12T12:00");
    expect(await shop.lost()).toEqual(expect.arrayContaining(["2025-10-12", "2026-10-11"]));
    expect(JSON.stringify(await shop.rewrite((state) => state)).length).toBeLessThan(30_000);
  });
});

describe("a schedule that ends on a Sunday", () => {
  const schedule = { cron: WEEKDAYS, until: "2026-10-04" };

  test("names the days after its last firing, until they are sent by hand", async () => {
    const shop = await shopSince("2026-10-02T08:00", { schedule });
    await shop.at("2026-10-02T09:00");
    expect(await shop.lost()).toEqual([]);
    await shop.at("2026-10-03T09:00");
    expect(await shop.lost()).toEqual(["2026-10-03"]);
    await send(shop.process.context, { campaign: "birthday", period: "2026-10-03", detach: true });
    await shop.at("2026-10-06T09:00");
    expect(await shop.trigger("2026-10-07T09:00")).toMatchObject({ status: "ended" });
    expect(await shop.lost()).toEqual(["2026-10-04"]);
    await send(shop.process.context, { campaign: "birthday", period: "2026-10-04", detach: true });
    expect([await shop.lost(), await shop.granted()]).toEqual([[], october(2, 4)]);
  });

  test("also names the firings that were missed before the end", async () => {
    const shop = await shopSince("2026-10-01T08:00", { schedule });
    await shop.at("2026-10-06T09:00");
    expect([await shop.lost(), await shop.granted()]).toEqual([october(1, 4, "2026-10-"), []]);
  });
});

describe("beside version 0.1.0", () => {
  const oldFiring = (time) => {
    const dueAt = Date.parse(tokyo(time));
    const unused = { token: null, failures: 0, error: null, skippedBecause: null };
    return {
      dueAt,
      triggered: false,
      state: "fired",
      notBefore: 0,
      giveUpAt: dueAt + 7 * 86_400_000,
      begunAt: dueAt,
      ...unused,
    };
  };

  test.for([
    ["covers from its last firing", "2026-10-02T09:00", october(3, 5)],
    ["owes nothing for the time that it was removed", "2026-09-18T09:00", october(5, 5)],
  ])("a state that it stored %s", async ([, last, expected]) => {
    const shop = await shopSince("2026-10-04T12:00", { schedule: WEEKDAYS });
    await shop.rewrite(({ watchedUntil }) => ({ watchedUntil, firings: [oldFiring(last)] }));
    await shop.at("2026-10-05T09:00");
    expect([await shop.granted(), await shop.lost()]).toEqual([expected, []]);
  });

  test("the days that it leaves when it takes over a firing are still launched", async () => {
    const shop = await shopSince("2026-10-02T08:00", { schedule: WEEKDAYS });
    await shop.at("2026-10-02T09:00");
    rmSync(`${shop.project.folder}/birthdays.csv`);
    await shop.at("2026-10-05T09:00");
    shop.project.write("birthdays.csv", birthdays());
    await shop.rewrite(({ watchedUntil, firings }) => ({
      watchedUntil,
      firings: firings.map((firing) => ({ ...firing, state: "fired", notBefore: 0, error: null })),
    }));
    await shop.at("2026-10-05T09:10");
    expect(await shop.granted()).toEqual(october(2, 4));
  });
});
