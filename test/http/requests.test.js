import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { MAX_JSON_BYTES } from "../../src/app/http/body/json.ts";
import { quiet } from "../support/project.js";
import { CAMPAIGN, eventFor, startApi } from "./api.js";

test("a bad request gets a problem that names its cause, and changes nothing", async () => {
  const api = await startApi();
  const shiftJis = Buffer.from(JSON.stringify(eventFor("m1", { name: "\x89\xd4" })), "latin1");
  const cases = [
    ["GET /nothing", undefined, 404, /nothing at this path/],
    ["GET /v1/nothing", undefined, 404, /nothing at this path/],
    ["GET /v1/campaigns/birthdy", undefined, 404, /birthday/],
    ["GET /v1/campaigns/constructor", undefined, 404, /no campaign/],
    ["GET /v1/events", undefined, 405, /takes POST/],
    ["POST /health/live", undefined, 405, /takes GET/],
    ["POST /v1/events", "{", 400, /not JSON/],
    ["POST /v1/events", shiftJis, 400, /UTF-8/],
    ["POST /v1/events", "[".repeat(100_000), 400, /nests deeper/],
    ["POST /v1/events", " ".repeat(MAX_JSON_BYTES + 1), 413, /16 MiB/],
    ["POST /v1/events", Array(10_001).fill(eventFor("m1")), 413, /10000 events/],
    ["POST /v1/events", "a=b", 415, /application\/json/, { "content-type": "text/plain" }],
    ["POST /v1/events", "{}", 415, /Content-Encoding/, { "content-encoding": "gzip" }],
    [
      `POST ${CAMPAIGN}/runs`,
      "--x",
      415,
      /file itself/,
      { "content-type": "multipart/form-data; boundary=x" },
    ],
    [`POST ${CAMPAIGN}/replay`, { membr: "m1" }, 400, /body: .*membr/],
    [`POST ${CAMPAIGN}/replay`, "null", 400, /body: /],
    [`POST ${CAMPAIGN}/replay?member=m1`, {}, 400, /query: .*member/],
    [`POST ${CAMPAIGN}/resolve`, { as: "sent" }, 400, /"all"/],
    [`GET ${CAMPAIGN}/deliveries?state=lost`, undefined, 400, /query.state/],
    [`GET ${CAMPAIGN}/deliveries?offset=10001`, undefined, 400, /export/],
    [`GET ${CAMPAIGN}/export?period=soon`, undefined, 400, /soon/],
    ["GET /v1/members/a%00b", undefined, 400, /control characters/],
    ["GET /v1/audit?before=x", undefined, 400, /query.before/],
  ];
  for (const [route, body, status, detail, headers] of cases) {
    const reply = await api.request(...route.split(" "), body, { headers });
    expect(reply.json, route).toMatchObject({ status, detail: expect.stringMatching(detail) });
  }
  expect((await api.get(CAMPAIGN)).json.state).toBe("not started");
});

test.each([
  [
    "UTF-8 without escapes",
    "GET /v1/search?text=会員 HTTP/1.1",
    /^HTTP.1.1 400 .*"malformed".*Percent-encode/s,
  ],
  ["long headers", `GET / HTTP/1.1\r\ncookie: ${"x".repeat(17_000)}`, /^HTTP.1.1 431 .*"too_large".*16 KiB/s],
  ["another protocol", "EHLO shop.example", /^HTTP.1.1 400 .*"malformed".*not valid HTTP/s],
  ["nonsense behind an unanswered request", "GET /health/ready HTTP/1.1\r\nhost: shop\r\n\r\nEHLO", /^$/],
])("a request that cannot be read is refused: %s", async (_, head, answer) => {
  const { hostname, port } = new URL((await startApi()).url);
  const client = connect(port, hostname);
  client.write(`${head}\r\nhost: shop\r\n\r\n`);
  expect(await text(client)).toMatch(answer);
});

test("a body of undeclared length is refused once it passes the limit", async () => {
  const api = await startApi();
  const headers = { authorization: "Bearer events-key-for-tests" };
  const outgoing = request(`${api.url}/v1/events`, { method: "POST", headers });
  outgoing.write(Buffer.alloc(MAX_JSON_BYTES + 1, " "));
  const [reply] = await once(outgoing, "response");
  expect(reply.statusCode).toBe(413);
  outgoing.destroy();
});

test("brackets inside text and a byte-order mark are ordinary JSON", async () => {
  const api = await startApi();
  const event = JSON.stringify(eventFor("m1", { name: `\\"${"[{".repeat(100)}` }));
  expect((await api.post("/v1/events", `\ufeff${event}`)).json.status).toBe("admitted");
});

test("an unplanned error is logged by its route's pattern and kept from the client", async () => {
  const logged = [];
  const routes = new Hono().get("/secret/:token", () => {
    throw new Error("internal words");
  });
  const logger = { ...quiet, error: (fields) => logged.push(fields) };
  const api = await startApi({ logger, parts: [async () => ({ routes })] });
  const reply = await api.get("/secret/TOKEN");
  expect(reply.status).toBe(500);
  expect(reply.text).not.toContain("internal words");
  expect(logged).toEqual([
    { route: "/secret/:token", stack_trace: expect.stringContaining("internal words") },
  ]);
  expect((await api.get("/metrics")).text).not.toContain("TOKEN");
});
