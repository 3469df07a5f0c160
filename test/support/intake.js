import { onTestFinished } from "vitest";
import { openContext } from "../../src/app/open-context.ts";
import { createIntake } from "../../src/operations/events/events.ts";
import { quiet } from "./project.js";

/** The project's context, closed when the test ends. `grants` lists what a campaign has admitted. */
export async function openProjectContext(project, options) {
  const context = await openContext({ config: project.config, logger: quiet, ...options });
  onTestFinished(() => context.ledger.close());
  async function grants(campaign = "birthday") {
    const found = [];
    for await (const entries of context.ledger.records.entries({ campaign })) {
      found.push(...entries.filter(({ delivery }) => delivery.message === 0).map(({ grant }) => grant));
    }
    return found;
  }
  return { context, grants };
}

export async function openIntake(project, { wake = () => {}, capacity, ...options } = {}) {
  const opened = await openProjectContext(project, options);
  const intake = createIntake(opened.context, { wake, capacity });
  onTestFinished(() => intake.close());
  return { ...opened, intake };
}

export const event = (member_id, fields) => ({
  campaign: "birthday",
  period: "2026-10",
  member_id,
  ...fields,
});

export const statuses = (results) => results.map(({ status }) => status);

/** A clock whose date stands still until it is set. Its timers are real. */
export function settableClock(iso) {
  let now = Date.parse(iso);
  return {
    now: () => now,
    elapsed: () => performance.now(),
    after(delayMs, action) {
      const timer = setTimeout(action, delayMs);
      return () => clearTimeout(timer);
    },
    set(next) {
      now = typeof next === "number" ? next : Date.parse(next);
    },
  };
}
