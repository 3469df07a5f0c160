import { expect, onTestFinished, test } from "vitest";
import { loadProject } from "../../src/app/config/load.ts";
import { createIntake } from "../../src/operations/events/events.ts";
import { dueLauncher } from "../../src/operations/schedules/launch-due.ts";
import { startWorker } from "../../src/pipeline/deliver/start-worker.ts";
import { Scheduler } from "../../src/pipeline/schedule/scheduler.ts";
import { event, openProjectContext, settableClock, statuses } from "../support/intake.js";
import { birthdayShop, createProject } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";

/** A running project whose source of campaigns gives other answers after `publish`. */
async function openShop() {
  const receiver = await startReceiver();
  const clock = settableClock("2026-10-01T08:00:00+09:00");
  const opened = await openProjectContext(await createProject(birthdayShop(receiver.url)), { clock });
  let source = { names: () => [], find: () => undefined };
  const campaigns = { names: () => source.names(), find: (name) => source.find(name) };
  return {
    ...opened,
    context: { ...opened.context, campaigns },
    receiver,
    clock,
    async publish(campaign) {
      source = (await loadProject({ config: birthdayShop(receiver.url, { campaign }) })).campaigns;
    },
  };
}

const saying = (body) => ({ messages: [{ channel: "push", body }] });

test("a running intake and worker follow the source", async () => {
  const { context, receiver, publish } = await openShop();
  const worker = await startWorker(context);
  const intake = createIntake(context, { wake: () => worker.wake() });
  onTestFinished(() => Promise.all([intake.close(), worker.stop()]));
  const submit = async (id) => statuses(await intake.submit([event(id)]));

  expect(await submit("m1")).toEqual(["rejected"]);
  await publish(saying("first"));
  expect(await submit("m1")).toEqual(["admitted"]);
  await publish(saying("second"));
  expect([...(await submit("m1")), ...(await submit("m2"))]).toEqual(["already_admitted", "admitted"]);
  await expect
    .poll(() => receiver.delivered.map(({ body }) => body.body).sort())
    .toEqual(["first", "second"]);
});

test("a running scheduler fires a schedule that the source gains", async () => {
  const { context, clock, grants, publish } = await openShop();
  const scheduler = new Scheduler(context, dueLauncher(context), () => {});
  onTestFinished(() => scheduler.stop());
  await scheduler.look();
  await publish({ audience: "members.csv", schedule: "0 9 * * *" });
  clock.set("2026-10-01T09:00:01+09:00");
  await scheduler.look();
  await scheduler.launchesEnded();
  expect(await grants()).toHaveLength(3);
});
