import { generateKeyPairSync, sign } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { LEASE_MS } from "../../src/domain/schedules/decisions.ts";
import { listSchedules } from "../../src/operations/schedules/list-schedules.ts";
import { trigger } from "../../src/operations/schedules/trigger.ts";
import { settableClock } from "../support/intake.js";
import { createProject, membersCsv } from "../support/project.js";
import { json, startServer } from "../support/providers.js";
import { startReceiver } from "../support/receiver.js";
import { openScheduler, scheduledShop } from "../support/schedules.js";
import { API_KEYS, openService } from "../support/service.js";

const NOVEMBER_IN_TOKYO = "2026-10-31T15:00:00Z";

async function setUp({ campaign, clock, ...settings } = {}) {
  const receiver = await startReceiver();
  const project = await createProject(
    scheduledShop({
      url: receiver.url,
      apiKeys: API_KEYS,
      campaign: { once: "month", schedule: undefined, ...campaign },
      ...settings,
    }),
  );
  const service = await openService(project, { clock });
  const call = ({ time = NOVEMBER_IN_TOKYO, key = "operator-key-for-tests", name = "birthday" } = {}) =>
    service.post(`/triggers/${name}`, undefined, {
      key,
      headers: time ? { "x-cloudscheduler-scheduletime": time } : {},
    });
  const counts = () => service.context.ledger.records.count("birthday");
  return { project, receiver, service, call, counts };
}

async function startGoogle(answer) {
  const server = await startServer(answer);
  onTestFinished(() => server.close());
  return server;
}

test("the period comes from the scheduled time, and repeats are ignored", async () => {
  const { project, receiver, call, counts } = await setUp();
  const replies = await Promise.all([call(), call()]);
  expect(replies.map(({ json }) => json).sort((a, b) => a.status.localeCompare(b.status))).toEqual([
    { campaign: "birthday", period: "2026-11", status: "launched", admitted: 3, alreadyAdmitted: 0 },
    { campaign: "birthday", period: "2026-11", status: "repeat" },
  ]);
  project.write("members.csv", membersCsv(4));
  expect((await call({ time: "2026-11-01T00:00:00.25+09:00" })).json.status).toBe("repeat");
  expect(await counts()).toMatchObject([{ period: "2026-11", grants: 3 }]);
  await vi.waitFor(() => expect(receiver.delivered).toHaveLength(3), { timeout: 20_000 });
});

test("it is never open, and bad requests issue nothing", async () => {
  const { call, counts } = await setUp();
  for (const [request, status] of [
    [{ key: null }, 401],
    [{ key: "wrong" }, 401],
    [{ key: null, name: "other" }, 401],
    [{ key: "events-key-for-tests" }, 403],
    [{ key: "viewer-key-for-tests" }, 403],
    [{ name: "other" }, 404],
    [{ time: null }, 400],
    [{ time: "2026-11-01T09:00:00" }, 400],
    [{ time: "2026-02-30T09:00:00Z" }, 400],
  ]) {
    expect((await call(request)).status, JSON.stringify(request)).toBe(status);
  }
  expect(await counts()).toEqual([]);
});

test("a failure is reported and visible, and a repeat tries again at once", async () => {
  const { project, service, call } = await setUp();
  rmSync(project.audience);
  expect(await call()).toMatchObject({
    status: 422,
    json: { detail: expect.stringContaining("no such file") },
  });
  expect(await listSchedules(service.context)).toMatchObject([
    { cron: null, lastError: expect.stringContaining("no such file") },
  ]);
  project.write("members.csv", membersCsv(2));
  expect((await call()).json).toMatchObject({ status: "launched", admitted: 2 });
});

test("a failed trigger that nobody repeats is retried by any process", async () => {
  const project = await createProject(scheduledShop({ campaign: { schedule: undefined } }), { members: 1 });
  const { context, at, granted } = await openScheduler(project, NOVEMBER_IN_TOKYO);
  rmSync(project.audience);
  await expect(trigger(context, { campaign: "birthday", scheduledAt: NOVEMBER_IN_TOKYO })).rejects.toThrow(
    "no such file",
  );
  project.write("members.csv", membersCsv(1));
  await at("2026-10-31T15:01:00Z");
  expect(await granted()).toEqual(["2026-11-01 m1"]);
});

test("a repeat takes over from a call whose process has frozen", async () => {
  const clock = settableClock(NOVEMBER_IN_TOKYO);
  const { project, call } = await setUp({
    clock,
    google: {
      project: "shop",
      mode: "push",
      callers: { audience: "a", serviceAccounts: ["a@shop.example"] },
    },
  });
  const frozen = await openScheduler(project, NOVEMBER_IN_TOKYO);
  await new Promise((reached) => {
    frozen.context.ledger.grants.openRun = () => new Promise(reached);
    void trigger(frozen.context, { campaign: "birthday", scheduledAt: NOVEMBER_IN_TOKYO });
  });
  const repeat = call();
  clock.set(clock.now() + LEASE_MS);
  expect((await repeat).json).toMatchObject({ status: "launched", admitted: 3 });
});

test("a campaign that has ended is not launched", async () => {
  const coupon = { currency: "JPY", amount: 500, validUntil: "2026-10-31" };
  const { call, counts } = await setUp({ campaign: { coupon }, clock: settableClock(NOVEMBER_IN_TOKYO) });
  expect(await call()).toMatchObject({ status: 200, json: { status: "ended" } });
  expect(await counts()).toEqual([]);
});

test("Cloud Scheduler's token starts the fan-out job, once", async () => {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const keys = await startGoogle(() => json(200, { k1: publicKey.export({ type: "spki", format: "pem" }) }));
  const run = await startGoogle(() => json(200, {}));
  function tokenOf(email) {
    const iat = Math.floor(Date.now() / 1000);
    const claims = {
      iss: "https://accounts.google.com",
      aud: "ichido",
      email,
      email_verified: true,
      iat,
      exp: iat + 600,
    };
    const signed = [{ alg: "RS256", kid: "k1" }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
      .join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
  }
  vi.stubEnv("METADATA_SERVER_DETECTION", "none");
  onTestFinished(() => vi.unstubAllEnvs());
  const { call } = await setUp({
    campaign: { audience: "gs://exports/members-*.csv" },
    google: {
      project: "shop",
      callers: { audience: "ichido", serviceAccounts: ["scheduler@shop.example"] },
      fanout: {
        deliveryTopic: "projects/shop/topics/members",
        job: "projects/shop/locations/tokyo/jobs/fanout",
      },
      endpoints: { keys: keys.origin, run: run.origin },
    },
  });
  expect((await call({ key: tokenOf("stranger@shop.example") })).status).toBe(401);
  const key = tokenOf("scheduler@shop.example");
  expect([(await call({ key })).json.status, (await call({ key })).json.status]).toEqual([
    "job_started",
    "repeat",
  ]);
  expect(run.requests.map(({ body }) => JSON.parse(body).overrides.containerOverrides[0].args)).toEqual([
    ["fanout", "birthday", "--period", "2026-11-01T00:00:00+09:00"],
  ]);
});
