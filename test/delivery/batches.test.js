import { randomUUID } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { openContext } from "../../src/app/open-context.ts";
import { afterLostWorker } from "../../src/domain/deliveries/transitions.ts";
import { resendType } from "../../src/index.ts";
import { recordReports } from "../../src/operations/deliveries/reports.ts";
import { startWorker } from "../../src/pipeline/deliver/start-worker.ts";
import { audienceOf, ids } from "../safety/shop.js";
import { addressesOf, startBatchProvider } from "../support/batch-provider.js";
import { queryOnce } from "../support/postgres-server.js";
import { lacks } from "../support/programs.js";
import { createProject, QUICK_RETRY, quiet } from "../support/project.js";
import { json, plain } from "../support/providers.js";
import { MINUTE, skippingClock } from "./pipeline.js";

const CODE = "Here is {{ coupon.code }}";
const CONTENT = {
  webhook: { body: CODE },
  resend: { subject: "A coupon", body: CODE },
  line: { body: "Sale!" },
};
const DEDUPES = { webhook: { dedupesFor: "24h", batch: 100 } };
/** A delivery in doubt waits until the test moves the clock. */
const SLOW_RETRY = { retry: { minBackoff: "5m", maxBackoff: "5m" } };

async function openShop(type, { channel, message, others, channelTypes, ...behaviour } = {}) {
  const provider = await startBatchProvider(type, behaviour);
  onTestFinished(provider.close);
  const settingsOf = (edit) => ({
    timezone: "Asia/Tokyo",
    publicUrl: "https://promo.shop.example",
    sender: { name: "Example Shop", address: "1-1 Chiyoda, Tokyo", contact: "help@shop.example" },
    channels: {
      main: {
        type,
        ...provider.settings,
        ...DEDUPES[type],
        rate: "1000/s",
        retry: QUICK_RETRY,
        ...channel,
        ...edit,
      },
      ...others,
    },
    campaigns: {
      sale: {
        once: "ever",
        coupon: { currency: "JPY", amount: 500, validFor: "30d" },
        messages: [{ channel: "main", ...CONTENT[type], ...message }],
      },
    },
  });
  const project = await createProject(settingsOf());
  const options = { clock: skippingClock(), channelTypes };
  const shop = {
    provider,
    clock: options.clock,
    ichido: await project.open(options),
    database: project.database,
    async reconfigure(edit) {
      project.configure(settingsOf(edit));
      shop.ichido = await project.open(options);
    },
    async context() {
      const context = await openContext({ config: project.config, logger: quiet, ...options });
      onTestFinished(() => context.ledger.close());
      return context;
    },
    send(count, more) {
      const audience = audienceOf(ids(count).map((id) => ({ member_id: id, ...addressesOf(id) })));
      return shop.ichido.send({ campaign: "sale", audience, ...more });
    },
    /** How many deliveries have each state and reason. */
    async outcomes() {
      const counts = {};
      for (const { state, reason } of await shop.ichido.rows({ campaign: "sale" })) {
        const outcome = reason ? `${state} ${reason}` : state;
        counts[outcome] = (counts[outcome] ?? 0) + 1;
      }
      return counts;
    },
    /** Sends one batch, which arrives, and loses its reply. */
    async leaveInDoubt(count) {
      provider.interfere = () => (provider.requests.length === 1 ? "lose" : undefined);
      await shop.send(count, { waitMs: 0 });
      expect(await shop.outcomes()).toEqual({ "pending no_answer": count });
    },
    finish(count) {
      shop.clock.skip(10 * MINUTE);
      return shop.send(count);
    },
  };
  return shop;
}

const everyone = (count, but = []) =>
  ids(count)
    .filter((id) => !but.includes(id))
    .sort();
const formsOf = ({ requests }) => requests.map(({ path, key, body }) => ({ path, key, body }));

describe.for(["webhook", "resend", "line"])("a %s channel that batches", (type) => {
  test("reaches each member once through lost replies, throttling and bad addresses", async () => {
    const bad = ["m7", "m230"];
    const shop = await openShop(type, {
      bad,
      strict: true,
      channel: { batch: 100, retry: { ...QUICK_RETRY, attempts: 8 } },
    });
    const { provider } = shop;
    const seen = new Set();
    provider.interfere = ({ to }) => {
      if (provider.requests.length === 2) return plain(429);
      const first = to.length > 10 && !to.some((id) => bad.includes(id) || seen.has(id));
      if (first) for (const id of to) seen.add(id);
      return first ? "lose" : undefined;
    };
    await shop.send(300);

    expect(provider.reached()).toEqual(everyone(300, bad));
    expect(await shop.outcomes()).toEqual({ sent: 298, "failed rejected": 2 });
    expect(provider.requests.length).toBeLessThan(60);
    const keyed = provider.requests.filter(({ key }) => key);
    expect(new Set(keyed.map(({ key, body }) => key + body)).size).toBe(
      new Set(keyed.map(({ key }) => key)).size,
    );
  });
});

describe("a webhook with batch", () => {
  test("sends a rejected member's fallback, and nobody else's", async () => {
    const spare = await startBatchProvider("webhook");
    onTestFinished(spare.close);
    const shop = await openShop("webhook", {
      bad: ["m2"],
      others: { spare: { type: "webhook", ...spare.settings, batch: 1 } },
      message: { fallback: [{ channel: "spare", body: CODE }] },
    });
    await shop.send(3);
    expect([shop.provider.sizes(), shop.provider.reached(), spare.reached()]).toEqual([
      [3],
      ["m1", "m3"],
      ["m2"],
    ]);
    expect(Object.keys(spare.delivered[0].message)).toEqual(["key", "member_id", "title", "body", "coupon"]);
  });

  test("finds a message that makes the receiver fail, before the others run out of attempts", async () => {
    const channel = { batch: 20, retry: { ...QUICK_RETRY, attempts: 6 } };
    const shop = await openShop("webhook", {
      channel,
      interfere: ({ to }) => to.includes("m3") && plain(500),
    });
    await shop.send(40);
    expect(await shop.outcomes()).toEqual({ sent: 39, "unknown no_answer": 1 });
  });

  test("without dedupesFor, has one batch in flight, and never repeats it", async () => {
    let answer;
    const interfere = () =>
      !answer &&
      new Promise((resolve) => {
        answer = resolve;
      });
    const shop = await openShop("webhook", { channel: { dedupesFor: undefined, batch: 4 }, interfere });
    const run = shop.send(12);
    await expect.poll(() => answer).toBeDefined();
    expect(await shop.outcomes()).toEqual({ sending: 4, pending: 8 });
    answer("lose");
    await run;
    expect(await shop.outcomes()).toEqual({ sent: 8, "unknown no_answer": 4 });
    expect(shop.provider.sizes()).toEqual([4, 4, 4]);
  });
});

test("4,000 Resend mails take 40 requests, and each has its own link, tag and id", async () => {
  const shop = await openShop("resend", { bad: ["m2"] });
  await shop.send(4000);
  expect(shop.provider.sizes()).toEqual(Array(40).fill(100));
  const mails = shop.provider.delivered.map(({ message }) => message);
  for (const own of [({ headers }) => headers["List-Unsubscribe"], ({ tags }) => tags[1].value])
    expect(new Set(mails.map(own)).size).toBe(3999);
  const { ledger } = await shop.context();
  for await (const [{ delivery }] of ledger.records.entries({ campaign: "sale", memberId: "m3" }))
    expect(delivery.providerId).toBe("mail-m3");
});

test("a process holds fewer messages if they are large", async () => {
  const shop = await openShop("webhook", { channel: { batch: 20 }, message: { body: "x".repeat(100_000) } });
  const held = [];
  shop.provider.interfere = async () => {
    const sending = "select count(*)::int from ichido.deliveries where state = 'sending'";
    held.push((await queryOnce(shop.database, sending))[0].count);
  };
  await shop.send(120);
  expect(await shop.outcomes()).toEqual({ sent: 120 });
  expect(Math.max(...held)).toBeLessThanOrEqual(50);
});

test("LINE multicasts only to members whose content is the same", async () => {
  const body = `{% if member_id == "m1" %}${CODE}{% else %}Sale!{% endif %}`;
  const shop = await openShop("line", { message: { body } });
  await shop.send(4);
  expect(shop.provider.requests.map(({ path, to }) => [path, to]).sort()).toEqual([
    ["/v2/bot/message/multicast", ["m2", "m3", "m4"]],
    ["/v2/bot/message/push", ["m1"]],
  ]);
});

test("a type that wraps only the send of a built-in one still sees every message", async () => {
  const base = resendType();
  const seen = [];
  async function open(...settings) {
    const channel = await base.open(...settings);
    return { ...channel, send: (message) => seen.push(message) && channel.send(message) };
  }
  const shop = await openShop("resend", { channelTypes: [{ ...base, open }] });
  await shop.send(3);
  expect(seen).toHaveLength(3);
});

describe("a batch in doubt", () => {
  const inDoubt = async (count, channel) => {
    const shop = await openShop("resend", { channel: { ...SLOW_RETRY, ...channel } });
    await shop.leaveInDoubt(count);
    return shop;
  };
  const expectOneRepeat = ({ provider }, count) => {
    const [first, ...repeats] = formsOf(provider);
    expect(repeats).toEqual([first]);
    expect(provider.reached()).toEqual(everyone(count));
  };

  test("is repeated whole after batching is turned off, and after one member's callback", async () => {
    const shop = await inDoubt(5);
    const [key, reference] = shop.provider.delivered[1].message.tags.map(({ value }) => value);
    const receipt = { kind: "bounced", deadAddress: true };
    await recordReports(await shop.context(), "main", [{ key, reference, receipt }]);
    await shop.reconfigure({ batch: 1 });
    await shop.finish(5);
    expectOneRepeat(shop, 5);
    expect(await shop.outcomes()).toEqual({ sent: 4, "failed bounced": 1 });
  });

  test("is not regrouped when its repeat is throttled or refused", async () => {
    const shop = await inDoubt(5);
    for (const status of [429, 422]) {
      shop.provider.interfere = () => json(status, {});
      shop.clock.skip(10 * MINUTE);
      await shop.send(5, { waitMs: 0 });
    }
    expect(formsOf(shop.provider)).toEqual(Array(3).fill(formsOf(shop.provider)[0]));
    expect(await shop.outcomes()).toEqual({ "unknown rejected": 5 });
  });

  test.for([
    ["an opt-out", (shop) => shop.ichido.addOptOut({ memberId: "m2" }), "opted_out"],
    ["an erasure", (shop) => shop.ichido.eraseMember({ memberId: "m2" }), "erased"],
    [
      "a void",
      async ({ ichido }) => ichido.voidCoupon({ code: (await ichido.wallet({ memberId: "m2" }))[0].code }),
      "coupon_void",
    ],
  ])("is not repeated after %s of one member", async ([, change, reason]) => {
    const shop = await inDoubt(3);
    await change(shop);
    await shop.finish(3);
    expect(shop.provider.requests).toHaveLength(1);
    expect(await shop.outcomes()).toEqual({ [`unknown ${reason}`]: 1, "unknown batch_changed": 2 });
  });

  test("is not repeated to another account", async () => {
    const shop = await inDoubt(3);
    await shop.reconfigure({ apiKey: "re_other" });
    await shop.finish(3);
    expect(shop.provider.requests).toHaveLength(1);
    expect(await shop.outcomes()).toEqual({ "unknown account_changed": 3 });
  });

  describe.skipIf(lacks("initdb"))("whose worker died", () => {
    /** The first batch has arrived. The second is claimed, and the worker is just about to record it. */
    async function crashed() {
      const shop = await openShop("resend", { channel: { batch: 3, concurrency: 1, timeout: "1s" } });
      await shop.send(6, { detach: true });
      const context = await shop.context();
      const { claims, capabilities } = context.ledger;
      const never = () => new Promise(() => {});
      let recorded = 0;
      const batches = {
        ...capabilities.batches,
        record: (each) => (recorded++ ? never() : capabilities.batches.record(each)),
      };
      const ledger = {
        ...context.ledger,
        claims: { ...claims, settle: never, renew: never },
        capabilities: { batches },
      };
      const worker = await startWorker({ ...context, ledger, config: { ...context.config, drain: 0 } });
      await expect.poll(() => recorded + shop.provider.requests.length).toBe(3);
      await worker.stop();
      await queryOnce(shop.database, "update ichido.claims set expires_at = now()");
      await claims.takeBack(afterLostWorker, shop.clock.now());
      return shop;
    }

    test("is repeated, and what was only claimed goes as a new batch", async () => {
      const shop = await crashed();
      await shop.send(6);
      expect(shop.provider.sizes()).toEqual([3, 3, 3]);
      expect(shop.provider.reached()).toEqual(everyone(6));
    });

    test("is not given to a worker of version 0.1.0", async () => {
      const shop = await crashed();
      const claim = `select members from ichido.claim('${randomUUID()}', 'main', 100, ${shop.clock.now()}, 1, true, 'old', 1, null, null, null)`;
      const taken = await queryOnce(shop.database, claim);
      expect(taken.flatMap(({ members }) => members.match(/m\d(?=")/g))).toEqual(["m4", "m5", "m6"]);
    });
  });
});

test("a message that went alone and is in doubt goes alone again, even after an operator gave it up", async () => {
  const shop = await openShop("resend", { channel: { batch: 1, ...SLOW_RETRY }, interfere: () => "lose" });
  await shop.send(3, { waitMs: 0 });
  await shop.reconfigure({ batch: 100, retry: { attempts: 1 } });
  shop.provider.interfere = () => plain(422);
  await shop.finish(3);
  shop.provider.interfere = () => {};
  await shop.ichido.resolve({ campaign: "sale", all: true, as: "failed" });
  await shop.ichido.replay({ campaign: "sale" });

  expect(shop.provider.sizes()).toEqual(Array(9).fill(1));
  expect(shop.provider.reached()).toEqual(everyone(3));
  expect(await shop.outcomes()).toEqual({ sent: 3 });
});
