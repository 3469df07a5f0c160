import { onTestFinished } from "vitest";
import { dueLauncher } from "../../src/operations/schedules/launch-due.ts";
import { listSchedules } from "../../src/operations/schedules/list-schedules.ts";
import { Scheduler } from "../../src/pipeline/schedule/scheduler.ts";
import { openProjectContext } from "./intake.js";
import { birthdayShop } from "./project.js";
import { UNUSED_URL } from "./shop.js";

/** Settings whose campaign goes to members.csv at nine each day, unless `campaign` says otherwise. */
export function scheduledShop({ url = UNUSED_URL, campaign, ...rest } = {}) {
  const defaults = { once: "day", audience: "members.csv", schedule: "0 9 * * *" };
  return birthdayShop(url, { campaign: { ...defaults, ...campaign }, ...rest });
}

/** One process's scheduler, on a clock whose timers never ring, so that only the test moves it. */
export async function openScheduler(project, startTime) {
  let now = Date.parse(startTime);
  const clock = { now: () => now, elapsed: () => performance.now(), after: () => () => {} };
  const logs = [];
  const keep = (fields, message) => logs.push({ ...fields, message });
  const logger = { debug() {}, info() {}, warn: keep, error: keep };
  const { context, grants } = await openProjectContext(project, { clock, logger });
  const scheduler = new Scheduler(context, dueLauncher(context), () => {});
  onTestFinished(() => scheduler.stop());
  const report = async () => (await listSchedules(context))[0];
  const states = async () =>
    (await report()).firings
      .toReversed()
      .map(({ due, state, skippedBecause }) => `${due.slice(0, 16)} ${skippedBecause ?? state}`);

  const process = {
    context,
    scheduler,
    /** Its warnings and errors. */
    logs,
    report,
    /** Each firing's due time and state, oldest first. */
    states,
    /** Each grant's period and member. */
    granted: async () => (await grants()).map(({ period, member }) => `${period} ${member.member_id}`),
    setTime(time) {
      now = typeof time === "number" ? time : Date.parse(time);
    },
    /** Moves the clock, and does all that is due by then. */
    async at(time) {
      process.setTime(time);
      for (let busy = true; busy; ) {
        const before = JSON.stringify([...(await context.ledger.schedules.all())]);
        await scheduler.look();
        await scheduler.launchesEnded();
        busy = before !== JSON.stringify([...(await context.ledger.schedules.all())]);
      }
    },
  };
  return process;
}
