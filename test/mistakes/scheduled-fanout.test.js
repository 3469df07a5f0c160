import { describe, expect, test } from "vitest";
import { fanout } from "../../src/operations/pubsub/fanout/fanout.ts";
import { listSchedules } from "../../src/operations/schedules/list-schedules.ts";
import { trigger } from "../../src/operations/schedules/trigger.ts";
import { lacksPstest } from "../support/google/pstest.js";
import { googleShop, JOB, memberRows } from "../support/google/shop.js";
import { openService } from "../support/service.js";

const DAILY = "select member_id, name, email, rank from shop.members where due = @run_date";

async function scheduledFanout() {
  const shop = await googleShop({
    fanout: { job: JOB },
    campaign: { once: "day", audience: { bigquery: { query: DAILY } } },
  });
  await openService(shop.project);
  /** Does what Cloud Run would do with the job that was started last. */
  function runJob(flags) {
    const [, campaign, , period] = shop.run.started.at(-1).args;
    return fanout(shop.context, { campaign, period, ...flags });
  }
  return Object.assign(shop, {
    runJob,
    async fire(day) {
      await trigger(shop.context, { campaign: "birthday", scheduledAt: `${day}T09:00:00+09:00` });
      return runJob();
    },
    report: async () => (await listSchedules(shop.context))[0],
  });
}

const badRows = (count) => memberRows(count, 100).map((row) => ({ ...row, email: "not an address" }));

describe.skipIf(lacksPstest())("the job of a trigger", () => {
  test("queries each day since the last, gives nobody two coupons, and lists a bad row", async () => {
    const shop = await scheduledFanout();
    shop.bigquery.shards = [[...memberRows(3), ...badRows(1)]];
    await shop.fire("2026-10-02");
    expect(await shop.fire("2026-10-05")).toMatchObject({
      state: "reconciled",
      period: "2026-10-05",
      members: 3,
    });

    const dates = [...shop.bigquery.jobs.values()].map(
      (job) => job.configuration.query.queryParameters[0].parameterValue.value,
    );
    expect(dates).toEqual(["2026-10-02", "2026-10-05", "2026-10-04", "2026-10-03"]);
    const runs = await shop.context.ledger.grants.runs("birthday");
    expect(runs.map(({ period, admitted }) => `${period} ${admitted}`).sort()).toEqual([
      "2026-10-02 3",
      "2026-10-03 0",
      "2026-10-04 0",
      "2026-10-05 3",
    ]);
    expect((await shop.report()).badRows).toMatchObject({
      count: 1,
      reread: false,
      rows: [{ memberId: "m100", command: expect.stringMatching(/^ichido fanout birthday .* --requery$/) }],
    });
  });

  test("refuses a mostly bad audience, and shows that until it is run again", async () => {
    const shop = await scheduledFanout();
    shop.bigquery.shards = [[...memberRows(1), ...badRows(3)]];
    await expect(shop.fire("2026-10-02")).rejects.toThrow("too many");
    expect((await shop.report()).lastError).toContain("3 bad rows");
    shop.bigquery.shards = [memberRows(4)];
    expect(await shop.runJob({ requery: true })).toMatchObject({ admitted: 4 });
    expect((await shop.report()).lastError).toBeNull();
  });
});
