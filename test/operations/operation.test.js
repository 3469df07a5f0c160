import { userInfo } from "node:os";
import { describe, expect, test } from "vitest";
import { operation, streamingOperation } from "../../src/operations/operation.ts";
import { IchidoError } from "../../src/support/errors.ts";
import { openProjectContext } from "../support/intake.js";
import { birthdayShop, createProject, SEND } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";

async function openShop() {
  const project = await createProject(birthdayShop((await startReceiver()).url));
  const { context } = await openProjectContext(project);
  return {
    project,
    as: (role) => ({ ...context, actor: { name: "hana", role } }),
    log: async () => (await context.ledger.audit.page(100)).toReversed(),
  };
}

describe("an operation that declares only its name", () => {
  const done = [];
  const tidy = operation({
    name: "tidy",
    async run(_context, { campaign }) {
      if (campaign === "wrong") throw new IchidoError("usage", "hana@example.com is wrong");
      return done.push(campaign);
    },
  });

  test("is for operators, and every call of it is recorded", async () => {
    const { as, log } = await openShop();
    await tidy(as("operator"), { campaign: "a", memberId: "m1", code: "ABCD-EFGH-JKMN", note: "private" });
    await expect(tidy(as("viewer"), { campaign: "b" })).rejects.toThrow("needs operator or admin");
    await expect(tidy(as("admin"), { campaign: "wrong" })).rejects.toThrow("is wrong");
    expect(done).toEqual(["a"]);
    expect((await log()).map(({ id: _id, at: _at, ...record }) => record)).toEqual([
      {
        actor: "hana",
        action: "tidy",
        outcome: "done",
        details: { campaign: "a", member: "m1", code: "…JKMN" },
      },
      { actor: "hana", action: "tidy", outcome: "denied", details: { campaign: "b" } },
      { actor: "hana", action: "tidy", outcome: "refused", details: { campaign: "wrong", error: "usage" } },
    ]);
  });

  test("does not run if its record cannot be written", async () => {
    const context = (await openShop()).as("admin");
    const audit = { add: () => Promise.reject(new IchidoError("unavailable", "The ledger has gone.")) };
    await expect(tidy({ ...context, ledger: { audit } }, { campaign: "c" })).rejects.toThrow("has gone");
    expect(done).not.toContain("c");
  });

  test("is recorded whatever text it is given", async () => {
    const { as, log } = await openShop();
    await tidy(as("admin"), { campaign: `\0\ud800${"x".repeat(100_000)}` });
    expect((await log())[0].details.campaign.length).toBeLessThan(300);
  });
});

test("a stream that its reader leaves early is not recorded as done", async () => {
  const { as, log } = await openShop();
  const count = streamingOperation({
    name: "count",
    async *run() {
      yield* [1, 2];
    },
  });
  for await (const _ of count(as("admin"), {})) break;
  for await (const _ of count(as("admin"), {}));
  expect((await log()).map(({ outcome }) => outcome)).toEqual(["failed", "done"]);
});

test("commands and the library are recorded with the system user", async () => {
  const { project, log } = await openShop();
  await project.run(...SEND);
  await project.run("export", "birthday");
  await project.run("status", "birthday");
  await project.run("cancel", "birthday", "--period", "2026-10", "--void-all");
  await (await project.open()).eraseMember({ memberId: "m1" });
  const mine = { actor: userInfo().username, outcome: "done" };
  expect(await log()).toMatchObject([
    { ...mine, action: "send", details: { campaign: "birthday", period: "2026-10", admitted: 3 } },
    { ...mine, action: "export" },
    { ...mine, action: "cancel", details: { void: "all", voided: 3 } },
    { ...mine, action: "eraseMember", details: { member: "m1", grants: 1 } },
  ]);
});
