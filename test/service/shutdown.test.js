import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { queryOnce } from "../support/postgres-server.js";
import { lacks } from "../support/programs.js";
import { birthdayShop, createProject, membersCsv, SEND } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { startReceiver } from "../support/receiver.js";
import { scratchDatabase } from "../support/scratch.js";
import { API_KEYS, openService, spawnService } from "../support/service.js";

const NOWHERE = "http://127.0.0.1:1/send";
const PATIENT = { apiKeys: API_KEYS, drain: "100s", channel: { timeout: "50s", concurrency: 50 } };
const HASTY = { apiKeys: API_KEYS, drain: "1s", channel: { timeout: "500ms" } };
const EVENT = { campaign: "birthday", period: "2026-10", member_id: "late", name: "Hana" };

/** A POST that the service has begun to handle, and whose body is still to come. */
async function begin(url) {
  const headers = { authorization: "Bearer admin-key-for-tests", expect: "100-continue" };
  const outgoing = request(url, { method: "POST", headers });
  await once(outgoing, "continue");
  return outgoing;
}

test("SIGTERM turns work away, records the sends in flight, and exits 0", async () => {
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const receiver = await startReceiver({ answer: () => gate });
  const project = await createProject(birthdayShop(receiver.url, PATIENT), { members: 200 });
  const service = await spawnService(project);
  await project.run(...SEND, "--detach");
  await expect.poll(() => receiver.requests.length).toBe(50);

  const stopped = service.stop();
  await expect.poll(async () => (await service.get("/health/ready")).status).toBe(503);
  expect((await service.get("/health/live")).status).toBe(200);
  expect((await service.post("/v1/events", EVENT)).json.code).toBe("stopping");
  release(200);

  expect((await stopped).code).toBe(0);
  expect(service.logs().at(-1).message).toBe("shutdown complete");
  const { deliveries } = (await project.run("status", "birthday", "--json")).json;
  expect(deliveries).toMatchObject({ sent: 50, pending: 150, sending: 0, unknown: 0 });
});

test("a request under way is finished, and parts stop while the worker still runs", async () => {
  const receiver = await startReceiver();
  const project = await createProject(birthdayShop(receiver.url, PATIENT));
  const waitsForDelivery = async () => ({ stop: () => expect.poll(() => receiver.counts.size).toBe(1) });
  const service = await openService(project, { parts: [waitsForDelivery] });
  const outgoing = await begin(`${service.url}/v1/events`);

  const stopped = service.stop();
  const [reply] = await once(outgoing.end(JSON.stringify(EVENT)), "response");
  expect((await json(reply)).status).toBe("admitted");
  expect(await stopped).toEqual({ drained: true });
  expect([service.failed.aborted, receiver.counts.size]).toEqual([false, 1]);
});

test("an upload that would outlast the stop is broken off, and issues nothing", async () => {
  const project = await createProject(birthdayShop(NOWHERE, { ...HASTY, drain: "6s" }));
  const service = await openService(project);
  const outgoing = await begin(`${service.url}/v1/campaigns/birthday/runs?period=2026-10`);
  outgoing.write(membersCsv(10));
  const [[reply], stopped] = await Promise.all([once(outgoing, "response"), service.stop()]);
  expect([reply.statusCode, stopped]).toEqual([503, { drained: true }]);
  expect(await service.context.ledger.records.count("birthday")).toEqual([]);
});

test.skipIf(lacks("initdb"))(
  "with a silent database, the drain time ends the process, non-zero",
  async () => {
    const proxy = await startProxy(await scratchDatabase());
    onTestFinished(() => proxy.close());
    const answer = () => {
      proxy.silence();
      return 200;
    };
    const receiver = await startReceiver({ answer });
    const service = await spawnService(
      await createProject(birthdayShop(receiver.url, { ...HASTY, database: proxy.url })),
    );
    const posted = Promise.allSettled([service.post("/v1/events", EVENT)]);
    await expect.poll(() => receiver.requests.length).toBe(1);

    expect((await service.stop()).code).toBe(1);
    expect(service.logs().at(-1)).toMatchObject({
      severity: "ERROR",
      message: expect.stringMatching(/drain time ran out/),
    });
    await posted;
  },
);

test.skipIf(lacks("initdb"))("SIGTERM ends a start that is waiting for a silent database", async () => {
  const silent = createServer((socket) => socket.resume());
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => silent.close());
  const database = `postgres://ichido@127.0.0.1:${silent.address().port}/ledger`;
  const worker = (await createProject(birthdayShop(NOWHERE, { database }))).start("worker", "--port", "0");
  await once(silent, "connection");
  worker.child.kill("SIGTERM");
  expect(await worker.done).toMatchObject({ code: 0, stdout: expect.stringContaining("shutdown complete") });
});

test.skipIf(lacks("initdb"))("a worker that cannot go on says why and exits non-zero", async () => {
  const project = await createProject(birthdayShop(NOWHERE, HASTY));
  const worker = await spawnService(project, "worker");
  await queryOnce(project.database, "alter schema ichido rename to mislaid");
  expect((await worker.done).code).toBe(1);
  expect(worker.logs()).toContainEqual(
    expect.objectContaining({ severity: "ERROR", cause: expect.stringContaining("does not exist") }),
  );
  expect(worker.output.stdout).not.toContain("shutdown complete");
});
