import { onTestFinished } from "vitest";
import { systemClock } from "../../src/support/clock.ts";
import { recordingChannel } from "../../src/tools/testing/index.ts";
import { birthdayShop, createProject, QUICK_RETRY } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";

export const MINUTE = 60_000;
export const ACCEPTED = { kind: "accepted" };
export const REJECTED = { kind: "rejected", detail: "400" };
export const UNAVAILABLE = { kind: "retry", cause: "unavailable", detail: "503" };
export const UNKNOWN = { kind: "unknown", detail: "no reply" };

/** The system's clock, but its time of day can be moved on. Timers and leases keep their real pace. */
export function skippingClock() {
  let skipped = 0;
  return {
    ...systemClock,
    now: () => Date.now() + skipped,
    skip(ms) {
      skipped += ms;
    },
  };
}

async function openShop(settings, { members, ...options }) {
  const project = await createProject(settings, { members });
  const clock = options.clock ?? skippingClock();
  const open = () => project.open({ ...options, clock });
  const ichido = await open();
  return {
    project,
    ichido,
    clock,
    open,
    status: () => ichido.status({ campaign: "birthday" }),
    /** The deliveries that are not sent, as "m1 failed rejected". */
    unsent: async () =>
      (await ichido.rows())
        .filter(({ state }) => state !== "sent")
        .map(({ member_id, state, reason }) => `${member_id} ${state} ${reason}`),
    /** Starts the run. If it is still going when the test ends, it is stopped. */
    send(request) {
      const ended = new AbortController();
      const report = ichido.sendAll({ signal: ended.signal, ...request });
      onTestFinished(async () => {
        ended.abort();
        await Promise.allSettled([report]);
      });
      return report;
    },
  };
}

/** The birthday campaign over real HTTP. With `dedupes`, the receiver does and the config says so. */
export async function webhookShop({ dedupes, answer, channel, campaign, ...options }) {
  const receiver = await startReceiver({ dedupes, answer });
  const settings = birthdayShop(receiver.url, {
    channel: { ...(dedupes && { dedupesFor: "24h" }), ...channel },
    campaign,
  });
  return { receiver, settings, ...(await openShop(settings, options)) };
}

/** The birthday campaign on recording channels, given as `{ name: { ...recordingOptions, settings } }`. */
export async function recordingShop({ channels: wanted, messages, ...options }) {
  const names = Object.keys(wanted);
  const byName = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
  const channels = byName((name) => recordingChannel({ name, ...wanted[name] }));
  const settings = birthdayShop("", {
    channels: byName((name) => ({ type: name, retry: QUICK_RETRY, ...wanted[name].settings })),
    drain: "5m",
    campaign: { messages: messages ?? names.map((channel) => ({ channel, body: "{{ coupon.code }}" })) },
  });
  return {
    channels,
    settings,
    ...(await openShop(settings, { channelTypes: Object.values(channels), ...options })),
  };
}

export const recipients = (messages) => messages.map(({ member_id }) => member_id).sort();
