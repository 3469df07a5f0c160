import { expect, onTestFinished, test } from "vitest";
import { liveness } from "../../src/app/service/liveness.ts";
import { systemClock } from "../../src/support/clock.ts";
import { IchidoError } from "../../src/support/errors.ts";
import { lacks } from "../support/programs.js";
import { birthdayShop, createProject } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { startReceiver } from "../support/receiver.js";
import { scratchDatabase } from "../support/scratch.js";
import { API_KEYS, openService } from "../support/service.js";

const NOWHERE = "http://127.0.0.1:1/send";

/** The real clock, with an elapsed time that can jump ahead. */
function skippingClock() {
  const clock = { ...systemClock, skippedMs: 0, elapsed: () => systemClock.elapsed() + clock.skippedMs };
  return clock;
}

test("a loop that is stuck for 30 s is not live", async () => {
  const clock = skippingClock();
  const worker = await openService(await createProject(birthdayShop(NOWHERE)), { role: "worker", clock });
  await new Promise((stuck) => {
    worker.context.ledger.claims.claim = () => new Promise(stuck);
  });
  expect((await worker.get("/health/live")).status).toBe(200);
  // Each look, because a slow answer from the ledger excuses the time so far.
  const later = async () => {
    clock.skippedMs += 30_000;
    return (await worker.get("/health/live")).json;
  };
  await expect.poll(later).toMatchObject({ status: 503, code: "stuck" });
  worker.context.config.drain = 0;
});

test("time spent waiting for the ledger is excused, even once it is back", async () => {
  const clock = skippingClock();
  const channels = { holds: () => Promise.reject(new IchidoError("unavailable", "gone")) };
  const isLive = liveness({ clock, ledger: { channels } }, { stalledMs: 600_000 });
  expect(await isLive()).toBe(true);
  channels.holds = async () => [];
  expect(await isLive()).toBe(true);
  clock.skippedMs = 30_000;
  expect(await isLive()).toBe(false);
});

test.skipIf(lacks("initdb")).for(["cut", "silence"])(
  "health and metrics answer in an outage (%s)",
  async (outage) => {
    const proxy = await startProxy(await scratchDatabase());
    const clock = skippingClock();
    const project = await createProject(birthdayShop(NOWHERE, { database: proxy.url, apiKeys: API_KEYS }));
    const worker = await openService(project, { role: "worker", clock });
    onTestFinished(() => proxy.close());
    proxy[outage]();

    const { text } = await worker.get("/metrics");
    expect(text).toContain("\nichido_ledger_up 0\n");
    expect(text).toContain("ichido_attempts_total");
    expect(text).not.toContain("ichido_backlog_due");
    clock.skippedMs = 600_000;
    for (const path of ["/health/live", "/health/ready"]) expect((await worker.get(path)).status).toBe(200);
    worker.context.config.drain = 0;
  },
);

test("metrics count events, attempts, requests, deliveries and the backlog", async () => {
  const answers = { m1: 200, m2: 400, m3: 500 };
  const receiver = await startReceiver({ answer: ({ body }) => answers[body.member_id] });
  const project = await createProject(birthdayShop(receiver.url, { apiKeys: API_KEYS }));
  const service = await openService(project);
  const events = ["m1", "m2", "m3", "m1", ""].map((member_id) => ({
    campaign: "birthday",
    period: "2026-10",
    member_id,
    name: "Hana",
  }));
  await service.post("/v1/events", events);
  await service.get("/v1/members/m1");

  const lines = async () => (await service.get("/metrics")).text.split("\n");
  await expect
    .poll(lines)
    .toEqual(
      expect.arrayContaining([
        "ichido_ledger_up 1",
        'ichido_events_total{result="admitted"} 3',
        'ichido_events_total{result="already_admitted"} 1',
        'ichido_events_total{result="rejected"} 1',
        'ichido_attempts_total{channel="push",outcome="accepted"} 1',
        'ichido_attempts_total{channel="push",outcome="retry"} 0',
        'ichido_send_duration_seconds_count{channel="push"} 3',
        'ichido_deliveries{campaign="birthday",state="sent"} 1',
        'ichido_deliveries{campaign="birthday",state="failed"} 1',
        'ichido_deliveries{campaign="birthday",state="unknown"} 1',
        'ichido_backlog_due{channel="push"} 0',
        'ichido_backlog_oldest_age_seconds{channel="push"} 0',
        'ichido_http_request_duration_seconds_count{route="/v1/members/:member",status="200"} 1',
      ]),
    );
});

test("the backlog's size and age grow while a channel is held", async () => {
  const receiver = await startReceiver({ answer: () => 401 });
  const project = await createProject(
    birthdayShop(receiver.url, { apiKeys: API_KEYS, channel: { concurrency: 1 } }),
    { members: 20 },
  );
  const worker = await openService(project, { role: "worker" });
  await (await project.open()).sendAll({ detach: true });
  const gauge = async (name) =>
    Number((await worker.get("/metrics")).text.split(`\n${name}{channel="push"} `)[1].split("\n")[0]);
  await expect.poll(() => gauge("ichido_backlog_due")).toBe(20);
  await expect.poll(() => gauge("ichido_backlog_oldest_age_seconds")).toBeGreaterThan(0);
  expect((await worker.get("/v1/me")).status).toBe(404);
});
