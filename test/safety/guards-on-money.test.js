import { expect, test } from "vitest";
import { birthdayShop, createProject } from "../support/project.js";
import { ids, openShop } from "./shop.js";

const NOWHERE = "http://127.0.0.1:1/send";

test("cancel voids a year of daily runs only when the year is named", async () => {
  const project = await createProject(birthdayShop(NOWHERE, { campaign: { once: "year" } }));
  const ichido = await project.open();
  await ichido.sendAll({ period: "2026-10-30", detach: true });
  const audience = project.write("next.csv", "member_id,name,rank\nm9,Ken,gold\n");
  await ichido.sendAll({ period: "2026-10-31", audience, detach: true });
  const cancel = (period) => ichido.cancel({ campaign: "birthday", period, voidCoupons: "all" });

  await expect(cancel("2026-10-31")).rejects.toThrow("means all of 2026");
  expect(await cancel("2026")).toMatchObject({ cancelled: 4, voided: 4 });
});

test("cancel voids a second run's coupons without the first's or an event's, once told which", async () => {
  const { ichido, send } = await openShop();
  const cancel = (voidCoupons) => ichido.cancel({ campaign: "sale", period: "2026-10", voidCoupons });
  await ichido.submit([{ campaign: "sale", period: "2026-10", member_id: "e1", email: "e1@example.com" }]);
  await send(ids(2));
  await expect(cancel(true)).rejects.toThrow("2 admitted) and events, fan-outs or imports (1 admitted)");
  const [{ id }] = (await send(ids(5), { detach: true })).runs;

  await expect(cancel(true)).rejects.toThrow(new RegExp(`from run ${id} .*3 admitted.*--void-run`));
  await expect(cancel("77")).rejects.toThrow("no coupons of a run 77");
  expect(await cancel(id)).toMatchObject({ cancelled: 3, voided: 3 });
  expect(await cancel("all")).toMatchObject({ cancelled: 0, voided: 3 });
});

test("cancel voids a run that is under way, and a finished one only when its period is named", async () => {
  const { ichido, send } = await openShop();
  const cancel = (period) => ichido.cancel({ campaign: "sale", period, voidCoupons: true });
  await send(ids(2), { period: "2026-09" });
  await expect(cancel(undefined)).rejects.toThrow("nothing under way, and its unused coupons are of 2026-09");
  expect(await cancel("2026-09")).toMatchObject({ cancelled: 0, voided: 2 });

  await send(ids(3), { detach: true });
  expect(await cancel(undefined)).toMatchObject({ cancelled: 3, voided: 3 });
});
