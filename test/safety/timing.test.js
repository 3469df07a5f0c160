import { expect, test } from "vitest";
import { Timetable } from "../../src/domain/campaigns/timetable.ts";
import { COUPON, DAY, HOUR, ids, openShop } from "./shop.js";

const NIGHT = { from: "21:00", to: "08:00" };

test.for([
  ["Asia/Tokyo", NIGHT, "2026-10-01T20:59:59+09:00", "2026-10-01T20:59:59+09:00"],
  ["Asia/Tokyo", NIGHT, "2026-10-01T21:00:00+09:00", "2026-10-02T08:00:00+09:00"],
  ["Asia/Tokyo", NIGHT, "2026-10-02T07:59:59+09:00", "2026-10-02T08:00:00+09:00"],
  ["Asia/Tokyo", { from: "12:00", to: "13:00" }, "2026-10-01T12:30:00+09:00", "2026-10-01T13:00:00+09:00"],
  ["America/New_York", NIGHT, "2026-10-31T22:00:00-04:00", "2026-11-01T08:00:00-05:00"],
  ["America/New_York", { ...NIGHT, to: "02:30" }, "2027-03-13T22:00:00-05:00", "2027-03-14T03:30:00-04:00"],
])("in %s, quiet hours %o at %s open at %s", ([zone, quietHours, now, opening]) => {
  expect(new Timetable({ quietHours }, zone).nextOpening(Date.parse(now))).toBe(Date.parse(opening));
});

test("marketing waits for the morning, and a service message does not", async () => {
  const shop = await openShop({
    quietHours: NIGHT,
    campaigns: { sale: {}, notice: { transactional: true } },
  });
  shop.clock.skip(10 * HOUR);
  expect(await shop.send(ids(2), { waitMs: 0 })).toMatchObject({
    ending: "waiting",
    waiting: [{ detail: "it is within quiet hours", until: "2026-10-02T08:00:00+09:00" }],
  });
  expect((await shop.send(["m3"], { campaign: "notice" })).deliveries.sent).toBe(1);
  shop.clock.skip(10 * HOUR);
  expect((await shop.send(ids(2))).deliveries.sent).toBe(2);
});

test("validity counts from the start time, and bringing that forward takes a resume", async () => {
  const shop = await openShop({ campaigns: { sale: { startAt: "2026-10-10 9:00" } } });
  expect((await shop.send(["m1"], { waitMs: 0 })).waiting).toMatchObject([
    { until: "2026-10-10T09:00:00+09:00" },
  ]);
  await shop.reconfigure({ sale: {} });
  await shop.ichido.resume({ campaign: "sale" });
  await shop.send(["m1"]);
  expect(shop.mail.sent).toMatchObject([{ coupon: { expires_at: "2026-11-09T23:59:59+09:00" } }]);
});

test("what is left at the deadline is skipped, and a launch after it is refused", async () => {
  const shop = await openShop({ campaigns: { sale: { sendBy: "2026-10-01" } } });
  await shop.send(["m1"], { detach: true });
  shop.clock.skip(DAY / 2);
  await shop.send(["m1"]);
  await expect(shop.send(["m2"])).rejects.toThrow("has ended");
  expect(await shop.outcomes()).toEqual({ m1: "skipped too_late" });
});

test("a launch that could only start too late is refused before it uses up anyone's once", async () => {
  const campaigns = { sale: { sendBy: "2026-10-01" }, brief: { coupon: { ...COUPON, validFor: "2h" } } };
  const shop = await openShop({ quietHours: NIGHT, campaigns });
  shop.clock.skip(10 * HOUR);
  await expect(shop.send(["m1"])).rejects.toThrow(/before 2026-10-02T08:00:00.*sendBy will have passed/);
  await expect(shop.send(["m1"], { campaign: "brief" })).rejects.toThrow("coupons will have expired");
  expect(await shop.ichido.wallet({ memberId: "m1" })).toEqual([]);
});
