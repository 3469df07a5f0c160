import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { release } from "../../src/domain/deliveries/transitions.ts";
import { cancel } from "../../src/operations/brakes/cancel.ts";
import { startWorker } from "../../src/pipeline/deliver/start-worker.ts";
import { ACCEPTED, REJECTED, webhookShop } from "../delivery/pipeline.js";
import { lacks } from "../support/programs.js";
import { contextWith, DAY, ids, openShop } from "./shop.js";

const SALE = { campaign: "sale" };

/** A provider that answers as many messages as it is allowed to, and keeps the others waiting. */
function turnstile(allowed) {
  const waiting = [];
  const allow = (count) => {
    allowed += count;
    for (; allowed > 0 && waiting.length > 0; allowed--) waiting.shift()(ACCEPTED);
  };
  const respond = () =>
    new Promise((resolve) => {
      waiting.push(resolve);
      allow(0);
    });
  return { waiting, allow, respond };
}

const deliveriesOf = async ({ ichido }) => (await ichido.status(SALE)).deliveries;

async function startWorkers(shop, count, provider) {
  for (let n = 0; n < count; n++) {
    const worker = await startWorker(await shop.context());
    onTestFinished(() => {
      provider.allow(Number.POSITIVE_INFINITY);
      return worker.stop();
    });
  }
}

test("pausing and resuming 20 times over 1,000 members makes 1,000 sends", async () => {
  const provider = turnstile(0);
  const shop = await openShop({ respond: provider.respond });
  await shop.send(ids(1000), { detach: true });
  await startWorkers(shop, 1, provider);
  for (let round = 1; round <= 20; round++) {
    const before = shop.mail.sent.length;
    provider.allow(30);
    await expect.poll(() => shop.mail.sent.length >= before + 30 && provider.waiting.length > 0).toBe(true);
    expect(await shop.ichido.pause(SALE)).toEqual({ changed: true });
    provider.allow(provider.waiting.length);
    expect(await shop.ichido.resume(SALE)).toEqual({ changed: true });
  }
  provider.allow(1000);
  await expect.poll(() => deliveriesOf(shop)).toMatchObject({ sent: 1000 });
  expect(shop.mail.attempts.map(({ member_id }) => member_id).sort()).toEqual(ids(1000).sort());
});

test("paused while throttled and then resumed, it says why it waits and until when, and then goes on", async () => {
  const shop = await webhookShop({
    members: 5,
    answer: () => ({ status: 429, headers: { "retry-after": "3600" } }),
  });
  const birthday = { campaign: "birthday" };
  const report = shop.send();
  const throttled = [
    { deliveries: 5, detail: expect.stringContaining("fewer requests"), until: expect.any(String) },
  ];
  await expect.poll(async () => (await shop.status()).waiting).toMatchObject(throttled);

  await shop.ichido.pause({ ...birthday, reason: "looking into it" });
  expect((await shop.status()).waiting).toMatchObject([{ reason: "paused", until: null }]);
  await shop.ichido.resume(birthday);
  await expect.poll(async () => (await shop.status()).waiting).toMatchObject(throttled);

  shop.receiver.answer = () => 200;
  shop.clock.skip(DAY);
  expect(await report).toMatchObject({ ending: "finished", deliveries: { sent: 5 } });
});

describe.skipIf(lacks("initdb")).for([0, DAY])("three workers, deduplicating for %i ms", (dedupeWindowMs) => {
  /** 300 are sent, and each worker has 4 in flight. Where the provider deduplicates, it has claimed more. */
  async function midRun() {
    const provider = turnstile(300);
    const shop = await openShop({ respond: provider.respond, dedupeWindowMs, mail: { concurrency: 4 } });
    await shop.send(ids(3000), { detach: true });
    await startWorkers(shop, 3, provider);
    await expect.poll(() => provider.waiting.length).toBe(12);
    async function finishSendsInFlight() {
      await expect.poll(() => deliveriesOf(shop)).toMatchObject({ sending: 12, sent: 300 });
      provider.allow(Number.POSITIVE_INFINITY);
    }
    return { ...shop, finishSendsInFlight };
  }

  test("start nothing after a pause", async () => {
    const shop = await midRun();
    await shop.ichido.pause(SALE);
    await shop.finishSendsInFlight();
    await expect.poll(() => deliveriesOf(shop)).toMatchObject({ sending: 0 });
    expect(await deliveriesOf(shop)).toMatchObject({ sent: 312, pending: 2688 });

    await shop.ichido.resume(SALE);
    await expect.poll(() => deliveriesOf(shop)).toMatchObject({ sent: 3000 });
    expect(shop.mail.attempts).toHaveLength(3000);
  });

  test("start nothing after a cancellation, which waits for what is in flight", async () => {
    const shop = await midRun();
    const report = shop.ichido.cancel(SALE);
    await expect.poll(() => deliveriesOf(shop)).toMatchObject({ cancelled: 2688 });
    await shop.finishSendsInFlight();
    expect(await report).toMatchObject({
      cancelled: 2688,
      paused: null,
      deliveries: { sent: 312, sending: 0, pending: 0 },
    });
    expect(shop.mail.attempts).toHaveLength(312);
  });
});

describe("a cancellation", () => {
  test("leaves earlier periods' runs and coupons alone, and an operator's pause in place", async () => {
    const shop = await openShop();
    const { ichido } = shop;
    await shop.send(ids(2), { period: "2026-09" });
    await shop.send(["m1"]);
    await ichido.redeemCoupon({ code: await shop.codeOf("m1"), orderId: "o1" });
    await shop.send(ids(3), { detach: true });
    await ichido.pause({ ...SALE, reason: "mine" });

    await expect(ichido.cancel({ ...SALE, voidCoupons: true })).rejects.toThrow("2026-09, 2026-10");
    const { runs, ...report } = await ichido.cancel(SALE);
    expect(report).toMatchObject({ cancelled: 2, voided: 0, paused: { reason: "mine" } });
    expect(runs.at(-1)).toMatchObject({ period: "2026-09", state: "finished" });
    expect(runs[0].state).toBe("cancelled");

    expect(await ichido.cancel({ ...SALE, period: "2026-10", voidCoupons: "all" })).toMatchObject({
      voided: 2,
    });
    expect(await ichido.report(SALE)).toMatchObject({ open: { coupons: 2 }, redeemed: { coupons: 1 } });
  });

  test("is not undone by sending again, only by a replay, which checks consent and coupons anew", async () => {
    const shop = await openShop();
    await shop.send(ids(3), { detach: true });
    await shop.ichido.cancel(SALE);
    expect((await shop.send(ids(3))).deliveries.cancelled).toBe(3);

    await shop.ichido.addOptOut({ memberId: "m1" });
    await shop.ichido.voidCoupon({ code: await shop.codeOf("m2") });
    await shop.ichido.replay({ ...SALE, cancelled: true });
    expect(await shop.outcomes()).toEqual({
      m1: "cancelled cancelled",
      m2: "cancelled cancelled",
      m3: "sent",
    });
  });
});

test("dead letters are not replayed to members who opted out since, or for coupons that expired", async () => {
  const shop = await openShop({ respond: (_, attempt) => (attempt === 1 ? REJECTED : ACCEPTED) });
  await shop.send(["m1"]);
  shop.clock.skip(20 * DAY);
  await shop.send(["m2", "m3"]);
  shop.clock.skip(20 * DAY);
  await shop.ichido.addOptOut({ memberId: "m2" });
  await shop.ichido.replay(SALE);
  expect(await shop.outcomes()).toEqual({
    m1: "failed rejected",
    m2: "failed rejected",
    m3: "sent",
  });
});

async function cutShort(shop, request) {
  const dying = await contextWith(shop, "records", "revise", () => Promise.reject(new Error("cut short")));
  await expect(cancel(dying, { ...SALE, ...request })).rejects.toThrow("cut short");
}

test("a cancellation that was cut short advises no resume, and is finished by running it again", async () => {
  const shop = await openShop();
  await shop.send(ids(2), { detach: true });
  await cutShort(shop);

  const { waiting } = await shop.ichido.status({ campaign: "sale" });
  expect(waiting).toMatchObject([{ reason: "paused", detail: expect.stringMatching(/run it again\)$/) }]);
  expect(await shop.ichido.cancel({ campaign: "sale" })).toMatchObject({ cancelled: 2, paused: null });
});

test("a cancellation that was cut short keeps its pause through one of another period", async () => {
  const shop = await openShop();
  await shop.send(ids(2), { detach: true, period: "2026-09" });
  await shop.send(ids(2), { detach: true });
  await cutShort(shop, { period: "2026-10" });
  shop.clock.skip(60_000);

  await expect(shop.ichido.cancel({ ...SALE, period: "2026-09" })).rejects.toThrow("of 2026-10 is under way");
  expect(await shop.ichido.status(SALE)).toMatchObject({
    paused: expect.any(Object),
    deliveries: { pending: 4 },
  });
  expect(await shop.ichido.cancel(SALE)).toMatchObject({ cancelled: 4, paused: null });
});

test("a worker that was taken for dead cannot hand back what was cancelled meanwhile", async () => {
  const shop = await openShop();
  await shop.send(ids(2), { detach: true });
  const { claims } = (await shop.context()).ledger;
  const [token, now] = [randomUUID(), shop.clock.now()];
  const claim = await claims.claim({ token, channel: "mail", most: 2, now, leaseMs: -1, repeatable: false });
  await shop.ichido.cancel(SALE);

  const handedBack = [...claim.deliveries].map(({ delivery }) => ({ token, delivery: release(delivery) }));
  expect(await claims.settle(handedBack, [token], now)).toBe(0);
  expect(await deliveriesOf(shop)).toMatchObject({ unknown: 2, pending: 0 });
});

test("cancellations of two orders at once take turns", async () => {
  const shop = await openShop({ campaigns: { sale: { once: "event" } } });
  const orders = ["order-1", "order-2"].map((period) => ({ campaign: "sale", period }));
  await shop.ichido.submit(orders.map((order) => ({ ...order, member_id: "m1", email: "m1@example.com" })));

  const reports = await Promise.all(orders.map((order) => shop.ichido.cancel(order)));
  expect(reports).toMatchObject([{ cancelled: 1 }, { cancelled: 1 }]);
  expect(await shop.ichido.status({ campaign: "sale" })).toMatchObject({ paused: null });
});
