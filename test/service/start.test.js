import { describe, expect, test } from "vitest";
import { birthdayShop, createProject, LEDGERS, SEND, startCommand } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";
import { API_KEYS, openService, spawnService } from "../support/service.js";

const NOWHERE = "http://127.0.0.1:1/send";

describe.for(LEDGERS)("on the $ledger ledger", ({ ledger, missing }) => {
  test.skipIf(missing)("a worker sends what another process admits, and stops cleanly", async () => {
    const receiver = await startReceiver();
    const project = await createProject(birthdayShop(receiver.url), { ledger });
    const worker = await spawnService(project, "worker");
    for (const path of ["/health/live", "/health/ready"]) expect((await worker.get(path)).status).toBe(200);

    await project.run(...SEND, "--detach");
    await expect.poll(() => receiver.counts.size, { timeout: 20_000 }).toBe(3);

    expect((await worker.stop()).code).toBe(0);
    expect(worker.logs().at(-1)).toEqual({
      severity: "INFO",
      message: "shutdown complete",
      time: expect.stringMatching(/^\d{4}-.*Z$/),
    });
  });
});

test("serve refuses to start without a key, or with an empty or shared one", async () => {
  const project = await createProject(birthdayShop(NOWHERE));
  const cases = [
    [undefined, /apiKeys.*never open without a key/],
    [[{ name: "shop", key: " ", role: "admin" }], /apiKeys.*key/],
    [[API_KEYS[0], { ...API_KEYS[0], role: "admin" }], /has the same key/],
  ];
  for (const [apiKeys, message] of cases) {
    project.configure(birthdayShop(NOWHERE, { apiKeys }));
    const { code, stderr } = await project.run("serve", "--port", "0");
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toContain("events-key-for-tests");
  }
});

test("a broken template or an edit that would reset once is refused at start-up", async () => {
  const project = await createProject(birthdayShop(NOWHERE));
  await (await project.open()).sendAll({ detach: true });
  const cases = [
    [{ once: "year" }, /campaigns\.birthday.*month/s],
    [{ messages: [{ channel: "push", title: "Hello", body: "{{ coupon.cod }}" }] }, /coupon\.cod/],
  ];
  for (const [campaign, message] of cases) {
    project.configure(birthdayShop(NOWHERE, { campaign }));
    await expect(openService(project, { role: "worker" })).rejects.toThrow(message);
  }
});

test("a port that is taken, here from $PORT, ends the process with its cause", async () => {
  const project = await createProject(birthdayShop(NOWHERE));
  const { port } = await openService(project, { role: "worker" });
  const { code, stderr } = await startCommand(["worker"], { cwd: project.folder, env: { PORT: port } }).done;
  expect([code, stderr]).toEqual([1, expect.stringContaining(`Cannot listen on 127.0.0.1, port ${port}`)]);
});
