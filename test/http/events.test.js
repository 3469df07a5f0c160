import { expect, onTestFinished, test } from "vitest";
import { lacks } from "../support/programs.js";
import { membersCsv } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { scratchDatabase } from "../support/scratch.js";
import { CAMPAIGN, eventFor, startApi } from "./api.js";

test("an event is committed before its answer, and sent once however often it comes", async () => {
  const api = await startApi();
  const replies = await Promise.all(
    Array.from({ length: 10 }, () =>
      api.post("/v1/events", eventFor("00123"), { key: "events-key-for-tests" }),
    ),
  );
  expect(replies.map(({ status }) => status)).toEqual(Array(10).fill(200));
  expect(replies.filter(({ json }) => json.status === "admitted")).toHaveLength(1);
  expect((await api.get(CAMPAIGN)).json.coupons).toBe(1);
  await expect.poll(api.counts).toMatchObject({ sent: 1 });
  expect([...api.receiver.counts]).toEqual([["00123", 1]]);
});

test("a bad event alone is a problem; in an array it does not fail the rest", async () => {
  const api = await startApi();
  const bad = eventFor("m2", { period: undefined });
  expect((await api.post("/v1/events", bad)).json).toMatchObject({
    status: 422,
    detail: expect.stringMatching(/period/),
  });

  const { status, json } = await api.post("/v1/events", [
    eventFor("m1"),
    bad,
    7,
    eventFor("m1"),
    eventFor("m3"),
  ]);
  expect([status, json]).toMatchObject([200, { admitted: 2, alreadyAdmitted: 1, rejected: 2 }]);
  expect(json.results.map((result) => result.status)).toEqual([
    "admitted",
    "rejected",
    "rejected",
    "already_admitted",
    "admitted",
  ]);
});

test.skipIf(lacks("initdb"))("while the ledger is away, events get 503 and Retry-After", async () => {
  const proxy = await startProxy(await scratchDatabase());
  onTestFinished(() => proxy.close());
  const api = await startApi({ settings: { database: proxy.url } });
  proxy.cut();
  for (const body of [eventFor("m1"), [eventFor("m1"), 7]]) {
    const reply = await api.post("/v1/events", body);
    expect([reply.status, reply.headers.get("retry-after")]).toEqual([503, "1"]);
  }
  proxy.restore();
  await expect.poll(async () => (await api.post("/v1/events", eventFor("m1"))).json.status).toBe("admitted");
});

test("one event during a large run goes ahead of it", async () => {
  let open;
  const gate = new Promise((resolve) => {
    open = resolve;
  });
  const api = await startApi({ answer: () => gate, settings: { channel: { concurrency: 8 } } });
  await api.upload(`${CAMPAIGN}/runs?period=2026-10`, membersCsv(20_000));
  await expect.poll(() => api.receiver.requests.length).toBe(8);
  await api.post("/v1/events", eventFor("urgent"));
  open(200);

  await expect.poll(() => api.receiver.counts.has("urgent")).toBe(true);
  expect(api.receiver.requests.findIndex(({ body }) => body.member_id === "urgent")).toBeLessThan(100);
});
