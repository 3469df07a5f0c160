import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { release } from "../../src/domain/deliveries/transitions.ts";
import { cancel } from "../../src/operations/brakes/cancel.ts";
import { pause } from "../../src/operations/brakes/pause.ts";
import { send } from "../../src/operations/launches/send.ts";
import { startWorker } from "../../src/pipeline/deliver/start-worker.ts";
import { sleep } from "../../src/support/clock.ts";
import { contextWith, DAY, ids, message, openShop } from "./shop.js";

test("a member who is erased after their page was read, and before it is admitted, is left out", async () => {
  const shop = await openShop();
  const context = await contextWith(shop, "grants", "admit", () =>
    shop.ichido.eraseMember({ memberId: "m2" }),
  );
  await send(context, shop.request(ids(3), { detach: true }));

  expect(await shop.outcomes()).toEqual({ m1: "pending", m3: "pending" });
  expect(await context.ledger.consent.knownMembers(["m2"])).toEqual([]);
});

test("an opt-out that is lifted while a launch extends it to a new address is lifted there too", async () => {
  const shop = await openShop();
  await shop.ichido.addOptOut({ memberId: "m1" });
  const context = await contextWith(shop, "consent", "add", () =>
    shop.ichido.removeOptOut({ memberId: "m1" }),
  );
  const relative = { member_id: "m2", email: "m1@example.com" };
  await send(context, shop.request(["m1", relative]));

  expect(await shop.outcomes()).toEqual({ m1: "sent", m2: "sent" });
});

test("a low rate is still met by a ledger that is slow to answer", async () => {
  const shop = await openShop({ mail: { rate: "1/s" } });
  await shop.send(ids(3), { detach: true });
  const worker = await startWorker(await contextWith(shop, "claims", "claim", () => sleep(shop.clock, 300)));
  onTestFinished(() => worker.stop());
  await expect.poll(() => shop.mail.sent.length).toBe(3);
});

test("a fallback that bounced is not replayed until its provider has forgotten the key", async () => {
  const messages = [message("sms", { fallback: [message("mail")] })];
  const shop = await openShop({ dedupeWindowMs: DAY, campaigns: { sale: { messages } } });
  await shop.send([{ member_id: "m1", phone: "+819055501234", email: "m1@example.com" }], { detach: true });
  const bounced = { state: "failed", reason: "bounced", channel: "mail" };
  const { ledger } = await shop.context();
  await ledger.records.revise(
    { campaign: "sale" },
    ({ delivery }) => ({ ...delivery, ...bounced }),
    shop.clock.now(),
  );

  for (const cancelled of [false, true]) {
    await shop.ichido.replay({ campaign: "sale", cancelled, detach: true });
    const [{ delivery }] = (await ledger.records.entries({ campaign: "sale" }).next()).value;
    expect(delivery).toMatchObject({ state: "pending", channel: "sms" });
    expect(delivery.dueAt).toBeGreaterThan(shop.clock.now() + DAY / 2);
    await shop.ichido.cancel({ campaign: "sale" });
  }
});

test("a cancellation that was cut short while voiding is finished by running it again", async () => {
  const shop = await openShop();
  await shop.send(ids(2), { detach: true });
  const request = { campaign: "sale", voidCoupons: true };
  const dying = await contextWith(shop, "coupons", "changeOpen", () =>
    Promise.reject(new Error("cut short")),
  );
  await expect(cancel(dying, request)).rejects.toThrow("cut short");

  expect(await shop.ichido.cancel(request)).toMatchObject({ voided: 2, paused: null });
});

test("an operator's pause that comes just as a cancellation ends is kept", async () => {
  const shop = await openShop();
  const mine = { campaign: "sale", reason: "mine" };
  const context = await contextWith(shop, "brakes", "resume", () => shop.ichido.pause(mine));
  expect(await cancel(context, { campaign: "sale" })).toMatchObject({ paused: { reason: "mine" } });
});

test("an operator's pause that comes just as a cancellation begins is kept", async () => {
  const shop = await openShop();
  const sale = { campaign: "sale" };
  const dying = await contextWith(shop, "records", "revise", () => Promise.reject(new Error("cut short")));
  let begun;
  const context = await contextWith(shop, "brakes", "pause", () => {
    begun ??= expect(cancel(dying, sale)).rejects.toThrow("cut short").then();
    return begun;
  });
  await pause(context, { ...sale, reason: "mine" });
  expect(await shop.ichido.cancel(sale)).toMatchObject({ paused: { reason: "mine" } });
});

test("a claim that lands after a cancellation's pause, and is taken for dead, is not handed back", async () => {
  const shop = await openShop();
  await shop.send(ids(2), { detach: true });
  const context = await shop.context();
  const { brakes, claims, records } = context.ledger;
  const [token, now] = [randomUUID(), shop.clock.now()];
  let claim;
  async function revise(selection, ...rest) {
    if (selection.states.includes("pending") && !claim) {
      // Stands for a claim that read the pauses before this one was there.
      const [taken] = await brakes.pauses();
      await brakes.resume("sale");
      claim = await claims.claim({ token, channel: "mail", most: 2, now, leaseMs: -1, repeatable: false });
      await brakes.pause(taken);
    }
    return records.revise(selection, ...rest);
  }
  await cancel(
    { ...context, ledger: { ...context.ledger, records: { ...records, revise } } },
    { campaign: "sale" },
  );

  const handedBack = [...claim.deliveries].map(({ delivery }) => ({ token, delivery: release(delivery) }));
  await claims.settle(handedBack, [token], now);
  expect(await shop.outcomes()).toEqual({ m1: "unknown worker_lost", m2: "unknown worker_lost" });
});
