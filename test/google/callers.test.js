import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startFanoutJob } from "../../src/adapters/google/jobs.ts";
import { verifyGoogleCaller } from "../../src/adapters/google/oidc.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { CALLERS, idToken, newSigningKey } from "../support/google/apis.js";
import { subscriptionNamed, topicNamed } from "../support/google/pstest.js";
import { buildPubSubFirst, googleApis, JOB, QUERY } from "../support/google/shop.js";
import { freePort } from "../support/programs.js";
import { birthdayShop, quiet } from "../support/project.js";

buildPubSubFirst();

const configWith = (google, rest) =>
  loadConfig({
    config: birthdayShop("http://127.0.0.1/", { google: { project: "shop", ...google }, ...rest }),
  });
const bearing = (token) =>
  new Request("http://127.0.0.1/", { headers: { authorization: `Bearer ${token}` } });

describe("a caller's token", () => {
  test("is accepted only with Google's signature and every claim right", async () => {
    const { endpoints, keys } = await googleApis();
    const config = await configWith({ callers: CALLERS, endpoints });
    const now = Math.floor(Date.now() / 1000);
    const [, claims] = idToken().split(".");
    const refused = {
      "another key": idToken({}, newSigningKey()),
      unsigned: `${Buffer.from('{"alg":"none","kid":"key-1"}').toString("base64url")}.${claims}.`,
      "another issuer": idToken({ iss: "https://accounts.example" }),
      "another audience": idToken({ aud: "https://other.example" }),
      "another account": idToken({ email: "someone@other.iam.gserviceaccount.com" }),
      unverified: idToken({ email_verified: false }),
      expired: idToken({ iat: now - 7200, exp: now - 3600 }),
      "not a token": "admin-key-for-tests",
    };
    expect(await verifyGoogleCaller(config, bearing(idToken()))).toBe(true);
    expect(await verifyGoogleCaller(config, new Request("http://127.0.0.1/"))).toBe(false);
    for (const [name, token] of Object.entries(refused)) {
      expect(await verifyGoogleCaller(config, bearing(token)), name).toBe(false);
    }
    expect(keys.fetched).toBe(1);
    expect(await verifyGoogleCaller(await configWith({ endpoints }), bearing(idToken()))).toBe(false);
  });

  test("is accepted again only until it expires, and only by the config that lists its account", async () => {
    const { endpoints } = await googleApis();
    const config = await configWith({ callers: CALLERS, endpoints });
    const other = await configWith({ callers: { ...CALLERS, audience: "https://other.example" }, endpoints });
    const request = bearing(idToken({ exp: Math.floor(Date.now() / 1000) + 60 }));
    for (const _ of [1, 2]) {
      expect(await verifyGoogleCaller(config, request)).toBe(true);
      expect(await verifyGoogleCaller(other, request)).toBe(false);
    }
    // Past the five minutes that Google's library allows for clocks that differ.
    vi.setSystemTime(Date.now() + 7 * 60_000);
    onTestFinished(() => vi.useRealTimers());
    expect(await verifyGoogleCaller(config, request)).toBe(false);
  });

  test("is neither accepted nor refused while the keys are out of reach", async () => {
    const config = await configWith({
      callers: CALLERS,
      endpoints: { keys: `http://127.0.0.1:${await freePort()}` },
    });
    await expect(verifyGoogleCaller(config, bearing(idToken()))).rejects.toMatchObject({
      kind: "unavailable",
    });
  });
});

test("a Cloud Run job is started with the campaign and period as arguments", async () => {
  const { endpoints, run } = await googleApis();
  const google = { endpoints, fanout: { deliveryTopic: topicNamed("deliveries"), job: JOB } };
  const config = await configWith(google, { campaign: { audience: { bigquery: { query: QUERY } } } });
  await startFanoutJob({ config, logger: quiet }, { campaign: "birthday", period: "2026-10" });
  expect(run.started).toEqual([{ job: JOB, args: ["fanout", "birthday", "--period", "2026-10"] }]);
});

const twice = [1, 2].map(() => ({ name: subscriptionNamed("a") }));

test.for([
  [{ mode: "push" }, {}, "google.callers: mode: push needs"],
  [{ bigquery: { maxBytesBilled: "0GB" } }, {}, "at least 10MB"],
  [{ exports: "gs://bucket/it's" }, {}, "google.exports: write a bucket"],
  [{ fanout: { deliveryTopic: "deliveries" } }, {}, "projects/PROJECT/topics/NAME"],
  [{ fanout: { deliveryTopic: topicNamed("a"), chunkTopic: topicNamed("b") } }, {}, "together, or neither"],
  [{}, { subscriptions: twice }, "listed twice"],
])("the config refuses %j %j", async ([google, rest, message]) => {
  await expect(configWith(google, rest)).rejects.toThrow(message);
});
