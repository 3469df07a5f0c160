import { describe, expect, test } from "vitest";
import { recordingChannel } from "../../src/tools/testing/index.ts";
import { ACCEPTED, MINUTE, REJECTED, recipients, skippingClock, UNKNOWN } from "../delivery/pipeline.js";
import { audienceOf, COUPON, ids } from "../safety/shop.js";
import { createProject } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";
import { openScheduler, scheduledShop } from "../support/schedules.js";

const PERIOD = "2026-10";
const on = (channel, more) => ({ channel, body: "{{ campaign }} {{ coupon.code }}", ...more });

/** `shop.open(settings)` is a process with that config. All share one ledger and one provider. */
async function openShop() {
  const shop = { respond: () => ACCEPTED, clock: skippingClock() };
  const provider = recordingChannel({ dedupeWindowMs: 60 * MINUTE, respond: (each) => shop.respond(each) });
  const channelTypes = [
    provider,
    recordingChannel({ name: "mail", address: "email" }),
    recordingChannel({ name: "sms", address: "phone" }),
  ];
  const project = await createProject({});
  const withDefaults = (items, defaults) =>
    Object.fromEntries(Object.entries(items).map(([name, own]) => [name, { ...defaults(own), ...own }]));

  async function open({ campaigns = { hello: {} }, channels = { push: {} }, ...rest } = {}) {
    const messages = [on(Object.keys(channels)[0])];
    project.configure({
      timezone: "Asia/Tokyo",
      channels: withDefaults(channels, () => ({ type: "recording", retry: { minBackoff: "10m" } })),
      campaigns: withDefaults(campaigns, ({ reminds }) => ({
        once: "month",
        messages,
        ...(!reminds && { coupon: COUPON }),
      })),
      ...rest,
    });
    const ichido = await project.open({ clock: shop.clock, channelTypes });
    const launch = (campaign, members, more) =>
      ichido.send({ campaign, period: PERIOD, audience: audienceOf(members), ...more });
    return Object.assign(ichido, {
      launch,
      outcomes: async (campaign, more) =>
        (await ichido.rows({ campaign, ...more })).map((row) =>
          [row.member_id, row.channel, row.state, row.reason].filter(Boolean).join(" "),
        ),
      /** Stops once the members' messages are in doubt. */
      async leaveInDoubt(campaign, members) {
        const stop = new AbortController();
        const sending = launch(campaign, members, { signal: stop.signal });
        const inDoubt = () => ichido.rows({ campaign, reason: "no_answer" });
        await expect.poll(inDoubt).toHaveLength(members.length);
        stop.abort();
        await sending;
        shop.respond = () => ACCEPTED;
        shop.clock.skip(30 * MINUTE);
      },
    });
  }
  return Object.assign(shop, { provider, project, open, reached: () => recipients(provider.sent) });
}

async function launchedShop(settings) {
  const shop = await openShop();
  shop.first = await shop.open(settings);
  await shop.first.launch("hello", ["m1"]);
  return shop;
}

const WELCOME = { campaigns: { welcome: { formerly: "hello" } } };
const event = (campaign, member_id) => ({ campaign, member_id, period: PERIOD });

test("a process with formerly goes on after another has made the first launch under the new name", async () => {
  const shop = await openShop();
  const explained = await shop.open(WELCOME);
  await (await shop.open({ campaigns: { welcome: {} } })).launch("welcome", ["m1"]);
  expect(await explained.addOptOut({ memberId: "m1", channel: "push" })).toMatchObject({ changed: true });
  await expect(explained.launch("welcome", ["m1"])).rejects.toThrow("restart this process");
});

describe("a new name while a launched campaign is missing", () => {
  test("admits nobody by any way in, and the other campaigns go on", async () => {
    const shop = await launchedShop({ campaigns: { hello: {}, sale: {} } });
    await shop.first.launch("sale", ["m1"]);
    const ichido = await shop.open({ campaigns: { Hello: {}, sale: {} } });
    const advice = /"formerly: hello".*"retired: \[hello\]"/;
    const request = { campaign: "Hello", period: PERIOD, audience: shop.project.audience };

    await expect(ichido.send(request)).rejects.toThrow(advice);
    await expect(ichido.dryRun(request)).rejects.toThrow(advice);
    await expect(ichido.importGrants({ ...request, file: request.audience })).rejects.toThrow(advice);
    await ichido.serve({ role: "worker", port: 0, host: "127.0.0.1" });
    expect(await ichido.submit([event("Hello", "m1"), event("sale", "m2")])).toMatchObject([
      { status: "retry", reason: expect.stringMatching(advice) },
      { status: "admitted" },
    ]);
    expect(await ichido.wallet({ memberId: "m1" })).toHaveLength(2);
  });

  test.for([
    ["the old one is retired", { campaigns: { sale: {} }, retired: ["hello"] }],
    ["it stands beside the old one", { campaigns: { hello: {}, sale: {} } }],
  ])("is a new campaign if %s", async ([, settings]) => {
    const shop = await launchedShop();
    await (await shop.open(settings)).launch("sale", ["m1"]);
    expect(shop.reached()).toEqual(["m1", "m1"]);
  });

  test("is not explained by a formerly that was never launched", async () => {
    const ichido = await (await launchedShop()).open({ campaigns: { welcome: { formerly: "helo" } } });
    await expect(ichido.launch("welcome", ["m1"])).rejects.toThrow('"formerly: hello"');
  });

  test("wins only once, if two processes begin together under different names", async () => {
    const shop = await openShop();
    const pods = { hello: await shop.open(), welcome: await shop.open({ campaigns: { welcome: {} } }) };
    const results = await Promise.all(
      Object.entries(pods).map(([name, pod]) => pod.submit([event(name, "m1")])),
    );
    expect(results.map(([{ status }]) => status).sort()).toEqual(["admitted", "retry"]);
  });
});

describe("a campaign with formerly", () => {
  test("keeps its grants through a chain of names, without formerly, and back again", async () => {
    const shop = await launchedShop();
    const steps = [
      { welcome: { formerly: "hello" } },
      { hi: { formerly: "welcome" } },
      { hi: {} },
      { hello: {} },
    ];
    for (const [index, campaigns] of steps.entries()) {
      const [name] = Object.keys(campaigns);
      const ichido = await shop.open({ campaigns });
      expect(await ichido.launch(name, ids(index + 2))).toMatchObject({ campaign: name, members: index + 2 });
      expect(await ichido.wallet({ memberId: "m1" })).toMatchObject([{ campaign: name }]);
    }
    expect(shop.reached()).toEqual(ids(5));
    expect(shop.provider.sent.map(({ body }) => body.split(" ")[0])).toEqual([
      "hello",
      "welcome",
      "hi",
      "hi",
      "hello",
    ]);
  });

  test("repeats a message in doubt with the same key and bytes", async () => {
    const shop = await openShop();
    shop.respond = () => UNKNOWN;
    await (await shop.open()).leaveInDoubt("hello", ["m1"]);
    await (await shop.open(WELCOME)).launch("welcome", ["m1"]);
    const [first, ...repeats] = shop.provider.attempts;
    expect(repeats).toEqual([first]);
  });

  test("keeps its draws", async () => {
    const experiment = { holdout: "30%", variants: [{ name: "a" }, { name: "b" }] };
    const shop = await openShop();
    await (await shop.open({ campaigns: { hello: experiment } })).launch("hello", ids(20));
    const ichido = await shop.open({ campaigns: { welcome: { ...experiment, formerly: "hello" } } });
    await ichido.launch("welcome", ids(20), { period: "2026-11" });
    const draws = async (period) =>
      (await ichido.rows({ campaign: "welcome", period })).map(({ variant }) => variant);
    expect(await draws("2026-11")).toEqual(await draws(PERIOD));
    expect(new Set(await draws(PERIOD)).size).toBe(3);
  });

  test("keeps its budget, its pause, its report and its reminders", async () => {
    const coupon = { ...COUPON, budget: 500 };
    const shop = await launchedShop({ campaigns: { hello: { coupon } } });
    await shop.first.pause({ campaign: "hello" });
    const ichido = await shop.open({
      campaigns: { welcome: { coupon, formerly: "hello" }, nudge: { reminds: "welcome" } },
    });

    expect(await ichido.status({ campaign: "hello" })).toMatchObject({
      campaign: "welcome",
      paused: { reason: null },
    });
    await ichido.submit([event("welcome", "m2")]);
    expect(await ichido.outcomes("welcome")).toEqual(["m1 push sent", "m2 push skipped over_budget"]);
    expect(await ichido.report({ campaign: "welcome" })).toMatchObject({ campaign: "welcome", budget: 500 });
    await ichido.send({ campaign: "nudge", period: PERIOD });
    const [hello, nudge] = shop.provider.sent;
    expect(nudge.coupon.code).toBe(hello.coupon.code);
  });

  test("keeps a pause that its new name got before formerly was added", async () => {
    const shop = await launchedShop();
    await (await shop.open({ campaigns: { welcome: {} } })).pause({ campaign: "welcome" });
    await shop.open(WELCOME);
    expect((await shop.first.status({ campaign: "hello" })).paused).not.toBeNull();
  });

  test("is one campaign for old and new processes, whichever name an event has", async () => {
    const shop = await openShop();
    const [old, renamed] = [await shop.open(), await shop.open(WELCOME)];
    expect(await renamed.submit([event("hello", "m1"), event("welcome", "m2")])).toMatchObject([
      { status: "admitted", campaign: "welcome" },
      { status: "admitted", campaign: "welcome" },
    ]);
    await old.launch("hello", ids(3));
    await renamed.launch("welcome", ids(4));
    expect(shop.reached()).toEqual(ids(4));
  });

  test("catches up its schedule once the new name is explained", async () => {
    const { campaigns, ...settings } = scheduledShop();
    const project = await createProject({ ...settings, campaigns }, { members: 1 });
    async function runOn(day, config) {
      project.configure({ ...settings, campaigns: config });
      const process = await openScheduler(project, `2026-10-0${day}T08:00:00+09:00`);
      await process.at(`2026-10-0${day}T08:00:00+09:00`);
      await process.at(`2026-10-0${day}T09:00:01+09:00`);
      await process.scheduler.stop();
      return process.granted();
    }
    await runOn(1, campaigns);
    expect(await runOn(2, { Birthday: campaigns.birthday })).toEqual(["2026-10-01 m1"]);
    expect(await runOn(2, { Birthday: { ...campaigns.birthday, formerly: "birthday" } })).toEqual([
      "2026-10-01 m1",
      "2026-10-02 m1",
    ]);
  });

  test("launches a preview that was made before the renames", async () => {
    const shop = await launchedShop();
    const { id } = await shop.first.preview({
      campaign: "hello",
      period: PERIOD,
      audience: audienceOf(ids(2)),
    });
    const ichido = await shop.open({ ...WELCOME, channels: { app: { formerly: "push" } } });
    expect(await ichido.launchPreview({ id })).toMatchObject({ campaign: "welcome", members: 2 });
    expect(shop.reached()).toEqual(ids(2));
  });

  test("is the same campaign when it returns from retirement", async () => {
    const shop = await launchedShop();
    await (await shop.open({ campaigns: { sale: {} }, retired: ["hello"] })).launch("sale", ["m9"]);
    await (await shop.open({ campaigns: { sale: {}, hello: {} } })).launch("hello", ids(2));
    expect(shop.reached()).toEqual(["m1", "m2", "m9"]);
  });

  test("refuses names that could mean two campaigns", async () => {
    const shop = await launchedShop({ campaigns: { hello: {}, sale: {} } });
    await shop.first.launch("sale", ["m1"]);
    const refused = (settings, advice) => expect(shop.open(settings)).rejects.toThrow(advice);

    await refused(
      { campaigns: { hello: { formerly: "sale" }, sale: { formerly: "hello" } } },
      "cannot pass from one",
    );
    await refused(
      { campaigns: { a: { formerly: "hello" }, b: { formerly: "hello" } } },
      "the same former name",
    );
    await refused({ campaigns: { sale: { formerly: "hello" } } }, "launched as separate campaigns");
    await refused({ campaigns: { hello: {} }, retired: ["hello"] }, "remove it from retired");
    await (await shop.open(WELCOME)).launch("welcome", ["m1"]);
    await refused({ campaigns: { welcome: {}, hello: {} } }, "a name that was never used");
  });
});

describe("a renamed channel", () => {
  const APP = { channels: { app: { formerly: "push" } } };
  /** With an id of its own, a message may move to another channel. */
  const via = (channel, channels) => ({
    channels,
    campaigns: { hello: { messages: [on(channel, { id: "push" })] } },
  });

  async function optedOutShop(settings, channel = "push") {
    const shop = await openShop();
    await (await shop.open(settings)).addOptOut({ memberId: "m1", channel });
    return shop;
  }

  test.for([
    ["with formerly", APP],
    ["without formerly", via("app", { app: {} })],
    ["with a misspelt formerly", via("app", { app: { formerly: "psuh" } })],
    ["and given another type", via("app", { app: { type: "mail" } })],
  ])("keeps its opt-outs %s", async ([, settings]) => {
    const ichido = await (await optedOutShop()).open(settings);
    await ichido.launch("hello", ids(2));
    expect(await ichido.outcomes("hello")).toEqual(["m1 app skipped opted_out", "m2 app sent"]);
  });

  test("keeps its opt-outs when the old name is put back beside it", async () => {
    const shop = await optedOutShop();
    await (await shop.open(via("app", { app: {} }))).launch("hello", ["m2"]);
    await (await shop.open(via("app", { app: {}, push: {} }))).launch("hello", ["m1"]);
    expect(shop.reached()).toEqual(["m2"]);
  });

  test.for([
    ["stood beside it", { push: {}, app: {} }, { app: {} }],
    ["says that it is separate", { push: {} }, { app: { separateFrom: "push" } }],
    ["has another kind of address", { push: { type: "sms" } }, { app: { type: "mail" } }],
  ])("is not suspected in a channel that %s", async ([, before, after]) => {
    const ichido = await (await optedOutShop({ channels: before })).open(via("app", after));
    await ichido.launch("hello", ["m1"]);
    expect(await ichido.outcomes("hello")).toEqual(["m1 app sent"]);
  });

  test("keeps its opt-outs when two webhooks swap names", async () => {
    const [first, second] = [await startReceiver(), await startReceiver()];
    const hooks = (push, app) => ({
      push: { type: "webhook", url: push.url },
      app: { type: "webhook", url: app.url },
    });
    const shop = await optedOutShop({ channels: hooks(first, second) });
    for (const members of [ids(2), ids(3)]) {
      const period = `2026-0${members.length}`;
      await (await shop.open(via("app", hooks(second, first)))).launch("hello", members, { period });
    }
    expect(Object.fromEntries(first.counts)).toEqual({ m2: 2, m3: 1 });
  });

  test("shows and lifts its opt-outs under today's name", async () => {
    const ichido = await (await optedOutShop()).open(APP);
    expect(await ichido.addOptOut({ memberId: "m1", channel: "app" })).toMatchObject({
      changed: false,
      optOuts: [{ channel: "app" }],
    });
    expect(await ichido.removeOptOut({ memberId: "m1", channel: "app" })).toMatchObject({
      changed: true,
      optOuts: [],
    });
  });

  test("needs formerly where it gives a message its id, but only once", async () => {
    const shop = await launchedShop();
    const plain = { channels: { app: {} } };
    await expect((await shop.open(plain)).launch("hello", ids(2))).rejects.toThrow('"formerly: push"');
    await (await shop.open(APP)).launch("hello", ids(2));
    await (await shop.open(plain)).launch("hello", ids(3));
    await shop.first.launch("hello", ids(4));
    expect(shop.reached()).toEqual(ids(4));
  });

  test("repeats a fallback that is in doubt with the same key", async () => {
    const chain = (first, second, channels) => ({
      channels,
      campaigns: { hello: { messages: [on(first, { fallback: [on(second)] })] } },
    });
    const shop = await openShop();
    shop.respond = () => (shop.provider.attempts.length === 1 ? REJECTED : UNKNOWN);
    await (await shop.open(chain("push", "web", { push: {}, web: {} }))).leaveInDoubt("hello", ["m1"]);
    const ichido = await shop.open(
      chain("app", "site", { app: { formerly: "push" }, site: { formerly: "web" } }),
    );
    await ichido.launch("hello", ["m1"]);
    const [, fallback, ...repeats] = shop.provider.attempts;
    expect(repeats).toEqual([fallback]);
    expect(await ichido.outcomes("hello", { channel: "site" })).toEqual(["m1 site sent"]);
  });

  test("sends what waits under both names, if formerly comes late", async () => {
    const shop = await openShop();
    await (await shop.open()).submit([event("hello", "m1")]);
    await (await shop.open(via("app", { app: {} }))).submit([event("hello", "m2")]);
    const ichido = await shop.open(APP);
    await ichido.launch("hello", ids(3));
    expect(await ichido.outcomes("hello", { channel: "app" })).toEqual([
      "m1 app sent",
      "m2 app sent",
      "m3 app sent",
    ]);
  });

  test("ends a chain whose two channels have become one", async () => {
    const shop = await openShop();
    const campaigns = { hello: { messages: [on("app", { fallback: [on("push")] })] } };
    await (await shop.open({ channels: { push: {}, app: {} }, campaigns })).submit([event("hello", "m1")]);
    shop.respond = () => REJECTED;
    const ichido = await shop.open(APP);
    await ichido.launch("hello", ["m1"]);
    expect(await ichido.outcomes("hello")).toEqual(["m1 app failed rejected"]);
  });

  test("keeps its hold", async () => {
    const shop = await openShop();
    shop.respond = () => ({ kind: "retry", cause: "credentials", detail: "401", retryAfterMs: 30 * MINUTE });
    const old = await shop.open();
    const stop = new AbortController();
    const sending = old.launch("hello", ["m1"], { signal: stop.signal });
    const waiting = async (ichido) => (await ichido.status({ campaign: "hello" })).waiting;
    await expect.poll(() => waiting(old)).toMatchObject([{ reason: "credentials" }]);
    stop.abort();
    await sending;
    expect(await waiting(await shop.open(APP))).toMatchObject([{ channel: "app", reason: "credentials" }]);
  });
});
