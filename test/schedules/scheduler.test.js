import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LEASE_MS } from "../../src/domain/schedules/decisions.ts";
import { cancel } from "../../src/operations/brakes/cancel.ts";
import { status } from "../../src/operations/campaigns/status.ts";
import { PAGE_ROWS } from "../../src/pipeline/stage/staging.ts";
import { lacks } from "../support/programs.js";
import { createProject, LEDGERS, membersCsv } from "../support/project.js";
import { openScheduler, scheduledShop } from "../support/schedules.js";
import { createShop } from "../support/shop.js";

const tokyo = (time) => `${time}+09:00`;
const BIRTHDAYS = `member_id,name,rank,birthday
oct31,A,gold,1990-10-31
nov1,B,gold,1990-11-01
nov2,C,gold,1990-11-02
leap,D,gold,2000-02-29
`;
const BY_BIRTHDAY = { once: "year", audience: { file: "birthdays.csv", birthday: "day" } };

/** A project whose schedule has been watched since `time`. */
async function setUp(time, settings, options) {
  const project = await createProject(scheduledShop(settings), { members: 1, ...options });
  project.write("birthdays.csv", BIRTHDAYS);
  const first = await openScheduler(project, time);
  await first.at(time);
  return { project, ...first };
}

/** Holds a process's admission before its second page, until `resume`. */
function holdSecondPage({ ledger: { grants } }) {
  const { admit } = grants;
  const hold = {};
  onTestFinished(() => hold.resume?.());
  hold.reached = new Promise((reached) => {
    grants.admit = async (batch, decide) => {
      if (batch.run.page === 1) await new Promise((resume) => reached(Object.assign(hold, { resume })));
      return admit(batch, decide);
    };
  });
  return hold;
}

describe.for(LEDGERS)("on $ledger", ({ ledger, missing }) => {
  test.skipIf(missing)("three processes fire a schedule once, at its time", async () => {
    const start = tokyo("2026-10-05T08:55");
    const { project, ...first } = await setUp(start, {}, { ledger });
    const all = [first, await openScheduler(project, start), await openScheduler(project, start)];
    const launches = all.map(({ context }) => vi.spyOn(context.ledger.grants, "openRun"));
    await Promise.all(all.map(({ at }) => at(tokyo("2026-10-05T08:59:59.999"))));
    expect(await first.report()).toMatchObject({ last: null, next: tokyo("2026-10-05T09:00:00") });
    await Promise.all(all.map(({ at }) => at(tokyo("2026-10-05T09:00"))));
    expect(launches.flatMap(({ mock }) => mock.calls)).toHaveLength(1);
    expect(await first.granted()).toEqual(["2026-10-05 m1"]);
    expect(await first.report()).toMatchObject({
      last: tokyo("2026-10-05T09:00:00"),
      next: tokyo("2026-10-06T09:00:00"),
      lastError: null,
    });
  });
});

describe("downtime", () => {
  async function downFrom(start, end, settings) {
    const { project } = await setUp(tokyo(start), settings);
    const restarted = await openScheduler(project, tokyo(end));
    await restarted.at(tokyo(end));
    return restarted;
  }

  test("from 08:55 to 09:20, the 09:00 run fires once", async () => {
    const { states, granted, at } = await downFrom("2026-10-05T08:55", "2026-10-05T09:20");
    await at(tokyo("2026-10-05T09:21"));
    expect(await states()).toEqual(["2026-10-05T09:00 fired"]);
    expect(await granted()).toEqual(["2026-10-05 m1"]);
  });

  test.for([
    { schedule: { cron: "0 9 * * *", until: "2026-10-05" } },
    { sendBy: "2026-10-05 09:10" },
    { coupon: { currency: "JPY", amount: 500, validUntil: "2026-10-05" } },
  ])("a sale that has ended is not caught up: %j", async (campaign) => {
    const { states, granted, report } = await downFrom("2026-10-05T08:55", "2026-10-06T09:20", { campaign });
    expect(await states()).toEqual(["2026-10-05T09:00 ended"]);
    expect(await granted()).toEqual([]);
    expect((await report()).next).toBeNull();
  });

  test("October's firing keeps its period on 1 November", async () => {
    const campaign = { once: "month", schedule: "0 23 L * *" };
    const { granted } = await downFrom("2026-10-31T22:00", "2026-11-01T00:30", { campaign });
    expect(await granted()).toEqual(["2026-10 m1"]);
  });

  test("each missed day's birthdays are caught up", async () => {
    const { granted } = await downFrom("2026-10-31T08:00", "2026-11-02T08:00", { campaign: BY_BIRTHDAY });
    expect(await granted()).toEqual(["2026 oct31", "2026 nov1"]);
  });

  test("a fixed list gets only the latest of many missed firings", async () => {
    const campaign = { once: "event", schedule: "* * * * *" };
    const { granted } = await downFrom("2026-10-01T08:00", "2026-10-04T08:00:30", { campaign });
    expect(await granted()).toEqual(["2026-10-04T08:00:00+09:00 m1"]);
  });

  test("what is later than catchUp is recorded, not fired", async () => {
    const campaign = { ...BY_BIRTHDAY, schedule: { cron: "0 9 * * *", catchUp: "1d" } };
    const { states, granted } = await downFrom("2020-01-01T08:00", "2026-11-02T08:00", { campaign });
    const all = await states();
    expect([all[0], ...all.slice(-2)]).toEqual([
      "2020-01-01T09:00 too_late",
      "2026-10-31T09:00 too_late",
      "2026-11-01T09:00 fired",
    ]);
    expect(await granted()).toEqual(["2026 nov1"]);
  });
});

test("a schedule that is added, edited or put back does not fire for the past", async () => {
  const { project, at, states } = await setUp(tokyo("2026-10-05T09:00:01"));
  await at(tokyo("2026-10-05T12:00"));
  async function deploy(time, schedule) {
    project.configure(scheduledShop({ campaign: { schedule } }));
    const { scheduler } = await openScheduler(project, tokyo(time));
    await scheduler.start();
    await scheduler.stop();
  }
  await deploy("2026-10-05T12:01", "0 11 * * *");
  await deploy("2026-10-05T12:02", undefined);
  await deploy("2026-10-08T12:00", "0 9 * * *");
  expect(await states()).toEqual([]);
  await deploy("2026-10-09T12:00", "0 9 * * *");
  expect(await states()).toHaveLength(1);
});

test("15:00 UTC on 31 October is 1 November's birthdays in Tokyo", async () => {
  const campaign = { ...BY_BIRTHDAY, once: "month", schedule: "0 0 * * *" };
  const { at, granted } = await setUp("2026-10-31T14:00Z", { campaign });
  await at("2026-10-31T15:00Z");
  expect(await granted()).toEqual(["2026-11 nov1"]);
});

test("29 February is celebrated on 28 February 2027 and on 29 February 2028", async () => {
  const campaign = { ...BY_BIRTHDAY, once: "day" };
  const { at, granted } = await setUp(tokyo("2027-02-27T00:00"), { campaign });
  for (const day of ["2027-02-28", "2027-03-01", "2028-02-28", "2028-02-29", "2028-03-01"])
    await at(tokyo(`${day}T09:00`));
  expect(await granted()).toEqual(["2027-02-28 leap", "2028-02-29 leap"]);
});

test.for([
  ["30 1 * * *", "2026-11-01T04:00Z", "2026-11-01T01:30:00-04:00"],
  ["30 1,13 * * *", "2026-11-01T04:00Z", "2026-11-01T01:30:00-04:00"],
  ["30 2 * * *", "2027-03-14T05:00Z", "2027-03-14T03:00:00-04:00"],
])("%s fires once in New York on the night of %s", async ([schedule, start, due]) => {
  const settings = { timezone: "America/New_York", campaign: { once: "event", schedule } };
  const { at, granted } = await setUp(start, settings);
  for (let quarter = 1; quarter <= 16; quarter++) await at(Date.parse(start) + quarter * 900_000);
  expect(await granted()).toEqual([`${due} m1`]);
});

describe("a launch that fails", () => {
  test("is visible, and retried with growing waits until the file is mended", async () => {
    const { project, at, report, granted } = await setUp(tokyo("2026-10-05T08:55"));
    project.write("members.csv", `${membersCsv(1)},No Id,,gold\n,Nor Here,,gold\n`);
    const waits = [];
    for (let now = Date.parse(tokyo("2026-10-05T09:00")); waits.length < 4; now += waits.at(-1)) {
      await at(now);
      waits.push(Date.parse((await report()).firings[0].retryAt) + 1000 - now);
    }
    expect(waits[0]).toBeGreaterThanOrEqual(30_000);
    expect(waits[3]).toBeGreaterThan(3 * waits[0]);
    expect(await report()).toMatchObject({
      last: null,
      lastError: expect.stringContaining("line 3: member_id is missing"),
      firings: [{ state: "waiting", failures: 4 }],
    });
    expect(await granted()).toEqual([]);

    project.write("members.csv", membersCsv(1));
    await at(tokyo("2026-10-05T10:00"));
    expect(await granted()).toEqual(["2026-10-05 m1"]);
    expect((await report()).lastError).toBeNull();
  });

  test("goes on without its bad rows under skipInvalid", async () => {
    const campaign = { schedule: { cron: "0 9 * * *", skipInvalid: true } };
    const { project, at, granted } = await setUp(tokyo("2026-10-05T08:55"), { campaign });
    project.write("members.csv", `${membersCsv(1)},No Id,,gold\n,Nor Here,,gold\n`);
    await at(tokyo("2026-10-05T09:00"));
    expect(await granted()).toEqual(["2026-10-05 m1"]);
  });

  test("gives way to the next one over the same list", async () => {
    const { project, at, states } = await setUp(tokyo("2026-10-05T08:55"));
    rmSync(project.audience);
    await at(tokyo("2026-10-05T09:00"));
    project.write("members.csv", membersCsv(1));
    await at(tokyo("2026-10-06T09:00"));
    expect(await states()).toEqual(["2026-10-05T09:00 superseded", "2026-10-06T09:00 fired"]);
  });

  test.skipIf(lacks("initdb"))("holds up no later day, and is not hidden by its success", async () => {
    const shop = await createShop("create table members as select 5 as broken_on");
    const query = `select 'm' || 1 / (extract(day from $2)::int - broken_on) as member_id, 'A' as name, 'gold' as rank from members`;
    const campaign = { audience: { database: shop.url, query } };
    const { at, states, report } = await setUp(tokyo("2026-10-05T08:55"), { campaign });
    await at(tokyo("2026-10-06T09:00"));
    expect(await states()).toEqual(["2026-10-05T09:00 waiting", "2026-10-06T09:00 fired"]);
    expect((await report()).lastError).toBe("SQL audience of 2026-10-05: division by zero");
    await shop.run("update members set broken_on = 0");
    await at(tokyo("2026-10-06T10:00"));
    expect(await states()).toEqual(["2026-10-05T09:00 fired", "2026-10-06T09:00 fired"]);
  });
});

describe("a launch that is cut short", () => {
  const MEMBERS = 2 * PAGE_ROWS + 1;
  const due = Date.parse(tokyo("2026-10-05T09:00"));

  async function halfLaunched() {
    const { project, ...first } = await setUp(tokyo("2026-10-05T08:55"), {}, { members: MEMBERS });
    const hold = holdSecondPage(first.context);
    first.setTime(due);
    await first.scheduler.look();
    await hold.reached;
    const second = await openScheduler(project, tokyo("2026-10-05T09:00"));
    const admitted = async () => (await second.context.ledger.records.count("birthday"))[0].grants;
    return { project, first, second, hold, admitted };
  }

  test("by a stop is resumed at once by another process", async () => {
    const { first, second, hold, admitted } = await halfLaunched();
    const stopped = first.scheduler.stop();
    hold.resume();
    await stopped;
    expect(await admitted()).toBe(2 * PAGE_ROWS);
    await second.at(due);
    expect([await admitted(), await second.states()]).toEqual([MEMBERS, ["2026-10-05T09:00 fired"]]);
  });

  test("by a freeze is resumed when its lease runs out, even over an audience that has changed", async () => {
    const { project, first, second, hold, admitted } = await halfLaunched();
    await second.at(due + LEASE_MS - 1);
    expect(await admitted()).toBe(PAGE_ROWS);
    project.write("members.csv", membersCsv(MEMBERS + 1));
    await second.at(due + LEASE_MS);
    expect(await status(second.context, { campaign: "birthday" })).toMatchObject({
      state: "sending",
      members: MEMBERS + 1,
    });

    hold.resume();
    await first.scheduler.launchesEnded();
    expect([await admitted(), await second.states()]).toEqual([MEMBERS + 1, ["2026-10-05T09:00 fired"]]);
  });
});

test("a reminder needs no audience to be scheduled", async () => {
  const settings = scheduledShop({ campaign: { once: "month" } });
  const { messages } = settings.campaigns.birthday;
  settings.campaigns.reminder = { once: "month", reminds: "birthday", messages, schedule: "0 18 * * *" };
  const { at, context } = await openScheduler(await createProject(settings), tokyo("2026-10-05T08:55"));
  await at(tokyo("2026-10-05T09:00"));
  await at(tokyo("2026-10-05T18:00"));
  expect(await context.ledger.records.count("reminder")).toMatchObject([{ period: "2026-10", grants: 3 }]);
});

test("a launch that was cut short and then cancelled is not resumed over an audience that has changed", async () => {
  const nine = tokyo("2026-10-05T09:00");
  const birthday = { campaign: "birthday" };
  const { project, ...first } = await setUp(tokyo("2026-10-05T08:55"), {}, { members: PAGE_ROWS + 5 });
  const hold = holdSecondPage(first.context);
  first.setTime(nine);
  await first.scheduler.look();
  await hold.reached;

  const second = await openScheduler(project, nine);
  await cancel(second.context, birthday);
  project.write("members.csv", membersCsv(PAGE_ROWS + 6));
  await second.at(Date.parse(nine) + LEASE_MS);
  hold.resume();
  expect((await status(second.context, birthday)).deliveries).toMatchObject({
    cancelled: PAGE_ROWS,
    pending: 0,
  });
  expect(await second.states()).toEqual(["2026-10-05T09:00 fired"]);
});
