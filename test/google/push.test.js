import { OAuth2Client } from "google-auth-library";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../src/app/http/server.ts";
import { startGoogle } from "../../src/app/service/start-google.ts";
import { status } from "../../src/operations/campaigns/status.ts";
import { createIntake } from "../../src/operations/events/events.ts";
import { fanout } from "../../src/operations/pubsub/fanout/fanout.ts";
import { systemClock } from "../../src/support/clock.ts";
import { idToken } from "../support/google/apis.js";
import { lacksPstest } from "../support/google/pstest.js";
import { birthday, buildPubSubFirst, googleShop, memberRows, push } from "../support/google/shop.js";
import { openService, spawnService } from "../support/service.js";

buildPubSubFirst();

const PUSH = { mode: "push" };

/** `timers` are those that are set, and have neither fired nor been cancelled. */
function watchedClock() {
  const timers = new Set();
  function after(delayMs, action) {
    const cancel = systemClock.after(delayMs, () => {
      timers.delete(cancel);
      action();
    });
    timers.add(cancel);
    return () => timers.delete(cancel) && cancel();
  }
  return { clock: { ...systemClock, after }, timers };
}

/** The part alone, so that whatever is sent was sent by a request. */
async function pushShop(settings) {
  const shop = await googleShop({ google: PUSH, ...settings });
  const { clock, timers } = watchedClock();
  const context = { ...shop.context, clock };
  const intake = createIntake(context, { wake() {} });
  const part = await startGoogle({ context, role: "worker", intake, wake() {}, fail: expect.fail });
  const server = await listen(part.routes.fetch, { host: "127.0.0.1", port: 0, clock: systemClock });
  onTestFinished(() => part.stop().then(intake.close).finally(server.close));
  async function post(path, body, { key }) {
    const request = {
      method: "POST",
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${key}` },
    };
    const response = await fetch(server.url + path, request);
    return { status: response.status, json: response.status === 204 ? undefined : await response.json() };
  }
  return Object.assign(shop, {
    intake,
    timers,
    post,
    push: (data, name = "birthdays", key = undefined) => push({ post }, name, { data }, key),
    sweep: (key = idToken()) => post("/google/sweep", {}, { key }),
    deliveries: async () => (await status(context, { campaign: "birthday" })).deliveries,
  });
}

describe.skipIf(lacksPstest())("the push endpoint", () => {
  test("sends inside the request, and claims nothing between requests", async () => {
    const shop = await pushShop({ channel: { concurrency: 8 } });
    expect((await shop.push(birthday(1))).status).toBe(204);
    expect(await shop.deliveries()).toMatchObject({ sent: 1 });

    const replies = await Promise.all(
      Array.from({ length: 120 }, (_, n) => shop.push(birthday(1 + (n % 60)))),
    );
    expect(new Set(replies.map((reply) => reply.status))).toEqual(new Set([204]));
    expect(await shop.deliveries()).toMatchObject({ sent: 60, sending: 0, pending: 0 });
    expect(shop.receiver.duplicates).toBe(0);

    // A worker that was still running would have set the time of its next look for work.
    await expect.poll(() => shop.timers.size).toBe(0);
  });

  test("nacks what it cannot admit, and admits nothing for a stranger", async () => {
    const shop = await pushShop();
    const stranger = idToken({ email: "someone@other.iam.gserviceaccount.com" });
    expect((await shop.push(birthday(1), "birthdays", stranger)).status).toBe(401);
    expect((await shop.sweep(stranger)).status).toBe(401);
    expect((await shop.push(birthday(1), "unlisted")).status).toBe(404);
    expect((await shop.post("/google/push", birthday(1), { key: idToken() })).status).toBe(400);
    expect((await shop.push(birthday(1, { note: "x".repeat(2_000_000) }))).status).toBe(413);
    for (const [data, error] of [
      [{ member_id: 1 }, "campaign_month is missing"],
      [birthday(1, { campaign: "welcome" }), "only for the campaign birthday"],
      [Buffer.from('{"member_id": 12345678901234567890, "campaign_month": "2026-10"}'), "member_id"],
    ]) {
      expect(await shop.push(data)).toEqual({ status: 422, json: { error: expect.stringContaining(error) } });
    }
    expect(await shop.deliveries()).toMatchObject({ pending: 0, sent: 0 });
  });

  test("shares one read of their period's runs among a fan-out's members, since Firestore bills each", async () => {
    const shop = await pushShop();
    shop.bigquery.shards = [memberRows(50)];
    await fanout(shop.context, { campaign: "birthday", period: "2026-10", waitMs: 0 });
    const messages = await shop.pubsub.pull("deliveries");
    const { grants } = shop.context.ledger;
    const { runs } = grants;
    // The first read lasts until every other request has arrived. Each asks the client for the signing keys.
    const checks = vi.spyOn(OAuth2Client.prototype, "getFederatedSignonCertsAsync");
    onTestFinished(() => checks.mockRestore());
    const reads = vi.spyOn(grants, "runs").mockImplementationOnce(async (...which) => {
      await expect.poll(() => checks.mock.calls.length).toBe(50);
      return runs(...which);
    });

    await Promise.all(messages.map((message) => push(shop, "deliveries", message)));
    expect(reads.mock.calls.length).toBeLessThan(10);
    expect(reads).toHaveBeenLastCalledWith("birthday", ["2026-10"]);
    expect(await shop.deliveries()).toMatchObject({ sent: 50 });
  });

  test("acks when the provider is down, and the sweep sends once it is back", async () => {
    const shop = await pushShop({
      provider: { answer: () => 503 },
      channel: { retry: { minBackoff: "500ms", maxBackoff: "500ms" } },
    });
    expect((await shop.push(birthday(1))).status).toBe(204);
    expect(shop.receiver.requests.length).toBeGreaterThan(0);
    expect(await shop.deliveries()).toMatchObject({ pending: 1, sending: 0 });
    shop.receiver.answer = () => 200;
    await expect
      .poll(async () => (await shop.sweep()) && shop.receiver.delivered.length, { interval: 100 })
      .toBe(1);
  });

  test("the sweep recovers a dead instance's claims, and publishes what failed", async () => {
    const answer = ({ body }) => (body.member_id === "2" ? 400 : 200);
    const shop = await pushShop({
      provider: { answer },
      channel: { dedupesFor: "24h", retry: { minBackoff: "1ms", maxBackoff: "1ms" } },
    });
    await shop.intake.submit([1, 2].map((id) => birthday(id, { campaign: "birthday", period: "2026-10" })));
    const lease = { token: crypto.randomUUID(), leaseMs: 0, repeatable: true };
    await shop.context.ledger.claims.claim({ ...lease, channel: "push", most: 1, now: Date.now() });

    expect(await shop.sweep()).toEqual({ status: 200, json: { recovered: 1, deadLettered: 1 } });
    expect(await shop.deliveries()).toMatchObject({ sent: 1, failed: 1 });
    expect(await shop.pubsub.take("dead")).toMatchObject([{ member_id: "2", reason: "rejected" }]);
  });

  test("the sweep removes old previews and exports", async () => {
    const { context, storage, sweep } = await pushShop();
    const { audiences } = context.ledger;
    const [expired, current] = [crypto.randomUUID(), crypto.randomUUID()];
    const shardOf = (id) => `gs://exports/ichido/birthday/send-${id}/part-000000000000.json.gz`;
    for (const id of [expired, current]) {
      await audiences.create(id);
      await audiences.setPlan(id, JSON.stringify({ expiresAt: id === expired ? 0 : 2 * Date.now() }));
      storage.put(shardOf(id), "");
    }
    storage.objects.get(shardOf(expired)).timeCreated = "2020-01-01T00:00:00Z";

    expect((await sweep()).status).toBe(200);
    expect(await audiences.list()).toMatchObject([{ id: current }]);
    expect([...storage.objects.keys()]).toEqual([shardOf(current)]);
  });

  test("a service in push mode leaves due work to the sweep, and counts its sends", async () => {
    const { project, receiver } = await googleShop({ google: PUSH });
    const service = await openService(project);
    const claim = vi.spyOn(service.context.ledger.claims, "claim");
    await service.post("/v1/events", birthday(1, { campaign: "birthday", period: "2026-10" }));
    // A push may be larger than the bodies of other routes outside /v1, so this one is read.
    expect((await service.post("/google/push", " ".repeat(100_000), { key: idToken() })).status).toBe(400);
    expect(claim).not.toHaveBeenCalled();
    await service.post("/google/sweep", undefined, { key: idToken() });
    expect(receiver.requests).toHaveLength(1);
    expect((await service.get("/metrics")).text).toMatch(/outcome="accepted".* 1$/m);
  });

  test("on SIGTERM, finishes the sends in flight and answers their requests", async () => {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    const provider = { answer: () => released.then(() => 200) };
    const shop = await googleShop({ google: PUSH, provider, drain: "12s" });
    const service = await spawnService(shop.project, "worker");
    const replies = Promise.all(
      Array.from({ length: 50 }, (_, n) => push(service, "birthdays", { data: birthday(n) })),
    );
    await expect.poll(() => shop.receiver.requests.length).toBeGreaterThan(0);
    await expect.poll(async () => (await status(shop.context, { campaign: "birthday" })).coupons).toBe(50);
    const stopped = service.stop();
    await expect.poll(async () => (await service.get("/health/ready")).status).toBe(503);
    release();

    expect(new Set((await replies).map((reply) => reply.status))).toEqual(new Set([204]));
    expect((await stopped).code).toBe(0);
    const { deliveries } = await status(shop.context, { campaign: "birthday" });
    expect(deliveries).toMatchObject({ sent: shop.receiver.requests.length, sending: 0, unknown: 0 });
  });
});
