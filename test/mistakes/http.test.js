import { createHmac } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test } from "vitest";
import { BodyBudget } from "../../src/app/http/body/budget.ts";
import { JsonShape } from "../../src/app/http/body/json-shape.ts";
import { CAMPAIGN, eventFor } from "../http/api.js";
import { birthdayShop, createProject, membersCsv, quiet } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";
import { API_KEYS, openService } from "../support/service.js";

const MIB = 2 ** 20;
const NOWHERE = "http://127.0.0.1:1/";
const SECRET = Buffer.from("a secret that signs the callbacks");
const NO_KEY = { key: null };
const ADMIN = "authorization: Bearer admin-key-for-tests";

async function startShop({ url = NOWHERE, settings, ...options } = {}) {
  const shop = birthdayShop(url, { apiKeys: API_KEYS, publicUrl: "https://promo.shop.example", ...settings });
  shop.channels.mail = {
    type: "resend",
    baseUrl: NOWHERE,
    apiKey: "re_test",
    from: "news@shop.example",
    webhookSecret: `whsec_${SECRET.toString("base64")}`,
  };
  return openService(await createProject(shop), options);
}

/** Sends a request's head and `body`, and leaves the connection open. */
async function begin({ port }, route, headers, body = "") {
  const client = connect(port, "127.0.0.1");
  onTestFinished(() => client.destroy());
  client.write([`${route} HTTP/1.1`, "host: shop", "connection: close", ...headers, "", ""].join("\r\n"));
  await new Promise((written) => client.write(body, written));
  return client;
}

describe("bodies without a key", () => {
  function callBack(shop, bytes) {
    const body = JSON.stringify({ type: "email.opened", data: {} }).padEnd(bytes);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", SECRET).update(`id.${timestamp}.${body}`).digest("base64");
    const headers = { "svix-id": "id", "svix-timestamp": timestamp, "svix-signature": `v1,${signature}` };
    return shop.post("/callbacks/mail", body, { ...NO_KEY, headers });
  }

  test("a large one is refused before it has arrived, whether or not its length is declared", async () => {
    const shop = await startShop();
    for (const route of ["POST /u/x", "GET /u/x", "POST /triggers/birthday"]) {
      const declared = await begin(shop, route, [`content-length: ${15 * MIB}`]);
      const chunked = await begin(
        shop,
        route,
        ["transfer-encoding: chunked"],
        `fffff\r\n${"x".repeat(17_000)}`,
      );
      for (const client of [declared, chunked])
        expect(await text(client), route).toMatch(/^HTTP.1.1 413 .*16 KiB/s);
    }
    expect((await shop.post("/v1/misspelt", "x".repeat(20_000))).status).toBe(404);
  });

  test("a callback may have 1 MiB", async () => {
    const shop = await startShop();
    expect((await callBack(shop, MIB)).status).toBe(204);
    const client = await begin(shop, "POST /callbacks/mail", [`content-length: ${MIB + 1}`]);
    expect(await text(client)).toMatch(/^HTTP.1.1 413 .*1 MiB/s);
  });

  test("unfinished posts lose their place to a real callback", async () => {
    const shop = await startShop();
    const almost = Buffer.alloc(MIB - 1);
    const stalled = [];
    while (stalled.length < 48)
      stalled.push(await begin(shop, "POST /callbacks/mail", [`content-length: ${MIB}`], almost));
    for (const bytes of [500, 768_000]) expect((await callBack(shop, bytes)).status).toBe(204);
    stalled[0].write("x");
    expect(await text(stalled[0])).toMatch(/^HTTP.1.1 503 .*retry-after/is);
  });

  test("a budget drops the oldest unfinished body, never a finished one, and gets all its room back", () => {
    const budget = new BodyBudget(10);
    const [a, b, c, d] = Array.from({ length: 4 }, () => budget.share());
    const dropped = [];
    expect(a.arrived(4)).toBe(true);
    b.arriving(3, () => dropped.push("b"));
    c.arriving(3, () => dropped.push("c"));
    expect(d.arrived(7)).toBe(false);
    expect(dropped).toEqual([]);
    c.arriving(4, () => dropped.push("c"));
    expect(dropped).toEqual(["b"]);
    for (const share of [a, b, c, d]) share.release();
    expect([budget.share().arrived(10), budget.share().arrived(1)]).toEqual([true, false]);
  });
});

describe("JSON that grows when it is parsed", () => {
  test("is refused, also ten at once, and real events then pass", async () => {
    const shop = await startShop({ settings: { channel: { rate: "1/h" } } });
    const empty = Buffer.from(`[${"{},".repeat(MIB)}{}]`);
    const replies = await Promise.all(Array.from({ length: 10 }, () => shop.post("/v1/events", empty)));
    for (const { json } of replies)
      expect(json).toMatchObject({ status: 413, detail: expect.stringContaining("10000 events") });

    const keys = Array.from({ length: 1_000_001 }, (_, index) => `"${index}":0`);
    for (const [path, body] of [
      ["/v1/events", `{"items":${empty}}`],
      ["/v1/events", `[[${"[[[[]]]],".repeat(250_000)}0]]`],
      [`${CAMPAIGN}/pause`, `{${keys}}`],
    ]) {
      expect((await shop.post(path, body)).json.detail).toContain("at most 1000000 JSON values");
    }

    const events = Array.from({ length: 10_000 }, (_, index) => eventFor(`m${index}`, { note: '{},["\\' }));
    expect((await shop.post("/v1/events", events)).json.admitted).toBe(10_000);
  });

  test("an error does not repeat a large request", async () => {
    const shop = await startShop();
    const unknown = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`key${index}`, 0]));
    const { status, text } = await shop.post(`${CAMPAIGN}/pause`, unknown);
    expect([status, text.length < 5000]).toEqual([400, true]);
  });

  test("its measure does not depend on where the chunks end", () => {
    const json = Buffer.from(JSON.stringify([{ a: '\\",[{\\', b: [1, 2] }, "\\", {}]));
    const measure = (...chunks) => {
      const shape = new JsonShape();
      for (const chunk of chunks) shape.inspect(chunk);
      return shape.memoryBytes;
    };
    for (let at = 1; at < json.length; at++)
      expect(measure(json.subarray(0, at), json.subarray(at))).toBe(measure(json));
  });
});

describe("a request whose body is cut off", () => {
  test("does nothing on any route, and the same request works when it is whole", async () => {
    const receiver = await startReceiver();
    let ownCalls = 0;
    const routes = new Hono().post("/own", (c) => c.json(++ownCalls));
    const campaign = {
      audience: "members.csv",
      messages: [{ channel: "push", body: "{{ unsubscribe_url }}" }],
    };
    const shop = await startShop({
      url: receiver.url,
      settings: { campaign },
      parts: [async () => ({ routes })],
    });
    await shop.post("/v1/events", eventFor("first"));
    await expect.poll(() => receiver.requests).toHaveLength(1);

    const csv = [ADMIN, "content-type: text/csv"];
    const requests = [
      ["POST /own", [], "x"],
      [`POST ${new URL(receiver.requests[0].body.body).pathname}`, [], "List-Unsubscribe=One-Click"],
      ["POST /triggers/birthday", [ADMIN, "x-cloudscheduler-scheduletime: 2026-10-10T00:00:00Z"], "{}"],
      ["POST /v1/events", [ADMIN], JSON.stringify(eventFor("second"))],
      [`POST ${CAMPAIGN}/runs?period=2026-10`, csv, membersCsv(5)],
      [`POST ${CAMPAIGN}/runs?period=2026-10`, csv, gzipSync(membersCsv(6))],
      ["POST /v1/opt-outs/imports", csv, "member_id\nthird\n"],
      [`POST ${CAMPAIGN}/pause`, [ADMIN], "{}"],
    ];
    async function effects() {
      const { deliveries, paused } = (await shop.get(CAMPAIGN)).json;
      const optOuts = async (id) => (await shop.get(`/v1/members/${id}`)).json.optOuts.length;
      const admitted = Object.values(deliveries).reduce((sum, count) => sum + count);
      return [ownCalls, admitted, paused !== null, await optOuts("first"), await optOuts("third")];
    }
    const answered = async () =>
      (await shop.get("/metrics")).text
        .match(/^ichido_http_request_duration_seconds_count.*/gm)
        .reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);

    const before = await answered();
    for (const [route, headers, body] of requests) {
      const client = await begin(shop, route, [...headers, `content-length: ${body.length + 1}`], body);
      await once(client.end().resume(), "close");
    }
    // A request is counted when its handler has ended, which may be after the connection has closed.
    await expect.poll(answered).toBe(before + requests.length);
    expect(await effects()).toEqual([0, 1, false, 0, 0]);

    for (const [route, headers, body] of requests) {
      const client = await begin(shop, route, [...headers, `content-length: ${body.length}`], body);
      expect(await text(client), route).toMatch(/^HTTP.1.1 20/);
    }
    expect(await effects()).toEqual([1, 8, true, 1, 1]);
  });
});

describe("metrics", () => {
  test("need a key, whatever headers a proxy sets", async () => {
    const shop = await startShop();
    const statusOf = async (key, headers) => (await shop.get("/metrics", { key, headers })).status;
    expect([
      await statusOf(null),
      await statusOf(null, { "x-forwarded-for": "203.0.113.7" }),
      await statusOf("wrong"),
      await statusOf("viewer-key-for-tests"),
    ]).toEqual([401, 401, 401, 200]);
    expect(shop.metricsPort).toBeUndefined();
  });

  test("of a worker without keys are only on the metrics port, which serves nothing else", async () => {
    const worker = await startShop({ settings: { apiKeys: [] }, role: "worker", metricsPort: 0 });
    const { json } = await worker.get("/metrics", NO_KEY);
    expect([json.status, json.detail]).toEqual([401, expect.stringContaining("--metrics-port")]);
    const get = (path) => fetch(`http://127.0.0.1:${worker.metricsPort}${path}`);
    expect(await (await get("/metrics")).text()).toContain("\nichido_ledger_up 1\n");
    expect((await get("/health/ready")).status).toBe(404);
    await expect(startShop({ metricsPort: worker.metricsPort })).rejects.toThrow("another --metrics-port");
    await worker.stop();
    await expect(get("/metrics")).rejects.toThrow();
  });
});

describe("API keys", () => {
  const keyOf = (length) => ({ apiKeys: [{ name: "shop", key: "q".repeat(length), role: "admin" }] });

  test("a short one stops the service and `check`, but not a command that takes no key", async () => {
    const refusal =
      /ichido.yaml:\d+: apiKeys\[0\].key: the key of "shop".*16 characters.*openssl rand -hex 32/;
    const project = await createProject(birthdayShop(NOWHERE, keyOf(15)));
    for (const role of ["serve", "worker"])
      await expect(openService(project, { role })).rejects.toThrow(refusal);
    const { code, stderr } = await project.run("check");
    expect([code, stderr]).toEqual([2, expect.stringMatching(refusal)]);
    expect(stderr).not.toContain("qqq");
    await (await project.open()).sendAll({ detach: true });

    const shop = await startShop({ settings: keyOf(16) });
    expect((await shop.get("/v1/me", { key: "q".repeat(16) })).status).toBe(200);
  });

  test("failures are counted on every route, and logged sparingly without the key", async () => {
    const logged = [];
    const shop = await startShop({ logger: { ...quiet, warn: (fields) => logged.push(fields) } });
    const routes = ["GET /v1/coupons/SECRET", "GET /metrics", "POST /triggers/birthday"];
    for (let guess = 0; guess < 300; guess++)
      await shop.request(...routes[guess % 3].split(" "), undefined, { key: `guess-${guess}` });
    await shop.get("/v1/me", NO_KEY);
    await shop.get("/v1/audit", { key: "events-key-for-tests" });

    expect((await shop.get("/metrics")).text.match(/^ichido_key_failures_total.*/gm)).toEqual([
      'ichido_key_failures_total{reason="missing"} 1',
      'ichido_key_failures_total{reason="wrong"} 300',
    ]);
    expect(logged).toEqual([1, 10, 100].map((count) => ({ route: "/v1/*", count })));
  });
});
