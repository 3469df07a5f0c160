import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { untilNone } from "../../shop.js";
import {
  api,
  at,
  launchOf,
  openWith,
  reportFromTwilio,
  requestTo,
  unsubscribe,
  WELCOME,
  writeTwoPages,
} from "./story.js";

// The morning before the upgrade. Only the release runs this, when the fixtures are made.

export const TIME = at("08:00:00");
const TIMEOUT_MS = 30_000;

function answer({ channel, member }) {
  if (channel === "locked") return { status: 401 };
  if (member === "member-killed") return "hang";
  if (member === "member-lost") return "lose";
  if (member === "member-rejected" && channel === "push") return { status: 422 };
  if (member === "member-throttled" && channel === "push") return { status: 429 };
  if (member === "member-dead" && channel === "twilio") return { status: 400, body: { code: 21610 } };
  return undefined;
}

/** Fills the shop's ledger. Returns what the world outside holds afterwards. */
export async function live(shop, library) {
  const { openIchido } = await import(library);
  shop.providers.answer = answer;
  const ichido = await openWith(openIchido, shop, "Before");

  await fireSchedule(shop, ichido);
  await ichido.send({ ...launchOf(shop, "birthday"), waitMs: 1000 });
  await ichido.send({ ...launchOf(shop, "sale"), detach: true });
  await useCoupons(ichido);
  await useService(shop, ichido);
  await ichido.send({ ...launchOf(shop, "held"), waitMs: 500 });

  for (const campaign of ["paused", "cancelled", "experiment"]) {
    await ichido.send({ ...launchOf(shop, campaign), detach: true });
  }
  await ichido.cancel({ campaign: "cancelled", reason: "Wrong text" });
  await ichido.importGrants({ campaign: "imported", file: join(shop.folder, "imported.csv") });
  await ichido.send({ campaign: "reminder", detach: true });
  await ichido.submit([WELCOME]);
  await stopAfterFirstPage(shop, ichido);
  const preview = await ichido.preview(launchOf(shop, "previewed"));
  await ichido.close();

  await killWhileSending(shop, library);
  return { previewId: preview.id, requests: shop.providers.requests };
}

async function fireSchedule({ clock }, ichido) {
  await (await ichido.serve()).stop();
  clock.set(at("09:01:00"));
  const service = await ichido.serve();
  await untilNone(async () => {
    const { deliveries } = await ichido.status({ campaign: "scheduled" });
    return deliveries.sent === 2 ? [] : [deliveries];
  }, TIMEOUT_MS);
  await service.stop();
}

async function useCoupons(ichido) {
  const codeOf = async (memberId) => (await ichido.wallet({ memberId }))[0].code;
  const code = await codeOf("member-redeemed");
  const results = [
    await ichido.redeemCoupon({ code, orderId: "order-1", subtotal: 5000 }),
    await ichido.reverseCoupon({ code, orderId: "order-1" }),
    await ichido.redeemCoupon({ code, orderId: "order-2", subtotal: 5000 }),
    await ichido.redeemCoupon({ code: await codeOf("member-early"), orderId: "order-3", subtotal: 4800 }),
    await ichido.voidCoupon({ code: await codeOf("member-voided"), reason: "Left the shop" }),
    await ichido.reissueCoupon({ code: await codeOf("member-reissued"), reason: "Lost it" }),
  ];
  for (const result of results) assert(result.ok, JSON.stringify(result));
}

async function useService({ providers: { requests } }, ichido) {
  const service = await ichido.serve();
  const replies = [
    await api(service, "POST", "/v1/campaigns/paused/pause", { reason: "Checking the text" }),
    await api(service, "POST", "/v1/members/member-refusing/opt-outs", { reason: "By phone" }),
    await api(service, "POST", "/v1/members/member-erased/erase", {}),
    await api(service, "POST", "/v1/campaigns/sale/cancel", {}, "viewer-key-for-tests"),
    await unsubscribe(service, requestTo(requests, "resend", "member-unsubscribed")),
    await reportFromTwilio(service, requestTo(requests, "twilio", "member-sent"), "delivered"),
  ];
  assert.deepEqual(
    replies.map(({ status }) => status),
    [200, 200, 200, 403, 200, 204],
  );
  await service.stop();
}

/** No option stops a launch between pages, so this stops it at a later look at the clock each time. */
async function stopAfterFirstPage(shop, ichido) {
  writeTwoPages(shop);
  const { now } = shop.clock;
  let report;
  for (let looks = 1; !report?.admitted; looks++) {
    const stop = new AbortController();
    let left = looks;
    const onStaged = () => {
      shop.clock.now = () => {
        if (--left === 0) stop.abort();
        return now();
      };
    };
    report = await ichido.send({
      ...launchOf(shop, "interrupted"),
      detach: true,
      signal: stop.signal,
      onStaged,
    });
    shop.clock.now = now;
  }
  assert.deepEqual([report.admitted, report.state], [1, "incomplete"]);
}

async function killWhileSending({ folder, config, clock, providers }, library) {
  const child = fork(new URL("killed.js", import.meta.url), [library, folder, config, clock.now()]);
  const channels = ["push", "resend", "twilio", "line"];
  await untilNone(
    () => channels.filter((name) => !requestTo(providers.requests, name, "member-killed")),
    TIMEOUT_MS,
  );
  child.kill("SIGKILL");
  await once(child, "exit");
}
