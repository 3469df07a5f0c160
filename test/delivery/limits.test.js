import { expect, test } from "vitest";
import { systemClock } from "../../src/support/clock.ts";
import { ACCEPTED, recipients, recordingShop } from "./pipeline.js";
import { busiestWindow } from "./windows.js";

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = () => resolve(ACCEPTED);
  });
  return { open, opened };
}

test("three workers together keep to a channel's rate in every sliding second", async () => {
  // A send starts in the same turn as the worker's last look at the clock, so no pause can come between.
  let lastLook;
  const clock = {
    ...systemClock,
    now() {
      lastLook = Date.now();
      return lastLook;
    },
  };
  const starts = [];
  const respond = () => {
    starts.push(lastLook);
    return ACCEPTED;
  };
  const shop = await recordingShop({
    members: 500,
    clock,
    channels: { push: { respond, settings: { rate: "200/s" } } },
  });
  const others = await Promise.all([shop.open(), shop.open()]);
  await Promise.all([shop.send(), ...others.map((worker) => worker.sendAll())]);

  expect(starts).toHaveLength(500);
  expect(busiestWindow(starts, 1000)).toBeLessThanOrEqual(220);
});

test("raising the rate takes effect at once", async () => {
  const shop = await recordingShop({ channels: { push: { settings: { rate: "1/h" } } } });
  const stop = new AbortController();
  const slow = shop.send({ signal: stop.signal });
  await expect.poll(async () => (await shop.status()).state).toBe("sending");
  await expect.poll(() => shop.channels.push.sent.length).toBe(1);
  stop.abort();
  await slow;

  shop.project.configure({ ...shop.settings, channels: { push: { type: "push", rate: "100/s" } } });
  expect(await (await shop.open()).sendAll()).toMatchObject({ deliveries: { sent: 3 } });
});

test("a channel that does not answer holds up no other, and has only its concurrency claimed", async () => {
  const { open, opened } = gate();
  const shop = await recordingShop({
    members: 100,
    channels: { slow: { respond: () => opened, settings: { concurrency: 5, timeout: "4m" } }, quick: {} },
  });
  const run = shop.send();
  await expect.poll(async () => (await shop.status()).deliveries).toMatchObject({ sent: 100, sending: 5 });
  expect(shop.channels.slow.attempts).toHaveLength(5);

  open();
  expect(await run).toMatchObject({ coupons: 100, deliveries: { sent: 200 } });
});

test("stopping and resuming twenty times sends once each", async () => {
  let stop;
  const respond = () => {
    if (shop.channels.push.attempts.length % 10 === 0) stop.abort();
    return ACCEPTED;
  };
  const shop = await recordingShop({
    members: 500,
    channels: { push: { respond, settings: { concurrency: 4 } } },
  });
  for (let round = 0; round < 20; round++) {
    stop = new AbortController();
    expect(await shop.send({ signal: stop.signal })).toMatchObject({
      ending: "stopped",
      deliveries: { sent: shop.channels.push.sent.length, sending: 0, unknown: 0 },
    });
  }
  await shop.send();
  expect(new Set(recipients(shop.channels.push.attempts)).size).toBe(500);
  expect((await shop.ichido.rows()).map(({ attempts }) => attempts)).toEqual(Array(500).fill(1));
  expect(shop.channels.push.attempts).toHaveLength(500);
});

test("a composer's bug ends the worker, and leaves nothing in doubt", async () => {
  const shop = await recordingShop({ channels: { push: {} } });
  const { push } = shop.channels;
  const { composer, open } = push;
  let opened = false;
  push.open = (...settings) => {
    opened = true;
    return open(...settings);
  };
  push.composer = (...parts) => {
    const compose = composer(...parts);
    return (recipient) => {
      if (opened && recipient.member.member_id === "m2") throw new Error("a bug");
      return compose(recipient);
    };
  };
  await expect(shop.send()).rejects.toThrow("a bug");
  expect((await shop.status()).deliveries).toMatchObject({ sent: 1, pending: 2, sending: 0, unknown: 0 });
});

test("a channel that throws or never answers leaves that delivery unknown, and the rest go", async () => {
  function respond({ member_id }) {
    if (member_id === "m1") throw new Error("a bug");
    return member_id === "m2" ? gate().opened : ACCEPTED;
  }
  const shop = await recordingShop({ channels: { push: { respond, settings: { timeout: "100ms" } } } });
  await shop.send();
  expect(await shop.ichido.rows()).toMatchObject([
    { state: "unknown", detail: expect.stringContaining("a bug") },
    { state: "unknown", detail: expect.stringContaining("timeout") },
    { state: "sent" },
  ]);
});

test("work for a channel that was taken out of the config is reported, not waited on for ever", async () => {
  const shop = await recordingShop({
    channels: { old: {}, spare: {} },
    messages: [{ channel: "old", body: "Hi" }],
  });
  await shop.send({ detach: true });
  shop.project.configure({
    ...shop.settings,
    channels: { spare: { type: "spare" } },
    campaigns: { birthday: { once: "month", messages: [{ id: "old", channel: "spare", body: "Hi" }] } },
  });
  expect(await (await shop.open()).sendAll({ waitMs: 0 })).toMatchObject({
    ending: "waiting",
    waiting: [{ channel: "old", deliveries: 3, reason: "not_configured" }],
  });
});
