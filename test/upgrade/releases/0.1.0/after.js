import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { untilNone } from "../../shop.js";
import {
  api,
  at,
  launchOf,
  openWith,
  reportFromResend,
  reportFromTwilio,
  requestTo,
  unsubscribe,
  WELCOME,
  writeTwoPages,
} from "./story.js";

// The afternoon after the upgrade. The release ran this to make record.json, and the tests run it again.

export const TIME = at("13:00:00");

const config = readFileSync(new URL("project/ichido.yaml", import.meta.url), "utf8");
const CAMPAIGNS = Object.keys(parse(config).campaigns);

export const open = (shop, openIchido) => openWith(openIchido, shop, "After");

async function each(names, work) {
  const results = {};
  for (const name of names) results[name] = await work(name);
  return results;
}

async function rowsOf(ichido, campaign) {
  const rows = [];
  for await (const batch of ichido.export({ campaign })) rows.push(...batch);
  return rows;
}

const exportAll = (ichido) => each(CAMPAIGNS, (campaign) => rowsOf(ichido, campaign));

/** All that the library shows of the ledger. It changes nothing. */
export async function look(ichido) {
  const exported = await exportAll(ichido);
  const members = new Set(Object.values(exported).flatMap((rows) => rows.map((row) => row.member_id)));
  return withoutProse({
    status: await each(CAMPAIGNS, (campaign) => ichido.status({ campaign })),
    report: await each(CAMPAIGNS, (campaign) => ichido.report({ campaign })),
    export: exported,
    explain: await each(members, (memberId) => ichido.explain({ memberId })),
    wallet: await each(members, (memberId) => ichido.wallet({ memberId })),
    schedules: await ichido.listSchedules(),
  });
}

/** Explanations are not stored, and may be reworded. */
function withoutProse(views) {
  const keep = (key, value) => (key === "waiting" ? value.map(({ detail: _, ...wait }) => wait) : value);
  return JSON.parse(JSON.stringify(views, (key, value) => (key === "why" ? undefined : keep(key, value))));
}

/** Whether a request of the morning went unanswered, on a channel that deduplicates. */
export const isInDoubt = ({ member, key }) =>
  key !== null && ["member-lost", "member-killed"].includes(member);

/** Finishes all the work in the ledger, uses the links that were sent earlier, and sends every file again. */
export async function finish(shop, ichido, earlier, timeoutMs) {
  const oldCodes = codesIn(await exportAll(ichido));
  writeTwoPages(shop);

  // First, since the next launch clears audiences that are two days old by the database's own clock.
  const previewed = await ichido.launchPreview({ id: earlier.previewId, skipInvalid: true, detach: true });
  const resumed = await ichido.send({ ...launchOf(shop, "interrupted"), detach: true });
  await ichido.resume({ campaign: "paused" });
  await ichido.replay({
    campaign: "birthday",
    reason: "rejected",
    memberId: "member-rejected",
    detach: true,
  });
  await ichido.replay({ campaign: "cancelled", cancelled: true, detach: true });

  const service = await ichido.serve();
  const { entries: audit } = await (await api(service, "GET", "/v1/audit")).json();
  await untilNone(() => unfinished(ichido), timeoutMs);
  const requests = shop.providers.requests.splice(0);
  const links = await useOldLinks(shop, ichido, service, earlier.requests);
  await service.stop();
  const again = await sendEverythingAgain(shop, ichido);

  const exported = await exportAll(ichido);
  const newCodes = codesIn(exported).filter((code) => !oldCodes.includes(code));
  const withoutNewCodes = (value) =>
    JSON.parse(newCodes.reduce((text, code) => text.replaceAll(code, "NEW-CODE"), JSON.stringify(value)));
  return {
    launches: { previewed: tallyOf(previewed), resumed: tallyOf(resumed) },
    audit,
    requests: sorted(withoutNewCodes(requests)),
    links,
    again,
    deliveries: await each(CAMPAIGNS, (campaign) => sorted(withoutNewCodes(exported[campaign].map(lineOf)))),
  };
}

const codesIn = (exported) =>
  Object.values(exported).flatMap((rows) => rows.flatMap(({ code }) => code ?? []));
const tallyOf = ({ admitted, alreadyAdmitted, invalidRows, coupons, runs }) => ({
  invalidRows,
  admitted,
  alreadyAdmitted,
  coupons,
  runs: runs.length,
});
const sorted = (items) => items.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
const lineOf = ({ member_id, period, channel, state, reason, code, amount }) =>
  [member_id, period, channel, state, reason, code, amount].filter((value) => value !== null).join(" ");

async function unfinished(ichido) {
  const [{ last }] = await ichido.listSchedules();
  if (last !== at("12:00:00")) return ["the schedule's firing at noon"];
  for (const campaign of CAMPAIGNS) {
    const { deliveries, waiting } = await ichido.status({ campaign });
    if (deliveries.pending + deliveries.sending > 0) return [{ campaign, deliveries, waiting }];
  }
  return [];
}

async function useOldLinks({ clock }, ichido, service, requests) {
  const unsubscribed = await unsubscribe(service, requestTo(requests, "resend", "member-redeemed"));
  const { optOuts } = await ichido.explain({ memberId: "member-redeemed" });
  const twilio = await reportFromTwilio(service, requestTo(requests, "twilio", "member-lost"), "delivered");
  const resend = await reportFromResend(
    service,
    requestTo(requests, "resend", "member-sent"),
    "email.delivered",
    clock,
  );
  const outcomeOf = async (member, channel) =>
    (await rowsOf(ichido, "birthday"))
      .filter((row) => row.member_id === member && row.channel === channel)
      .map(({ state, reason }) => ({ state, reason }));
  return {
    unsubscribe: {
      status: unsubscribed.status,
      optOuts: optOuts.map(({ kind, channel }) => ({ kind, channel })),
    },
    twilio: { status: twilio.status, deliveries: await outcomeOf("member-lost", "twilio") },
    resend: { status: resend.status, deliveries: await outcomeOf("member-sent", "resend") },
  };
}

async function sendEverythingAgain(shop, ichido) {
  const files = [
    "birthday",
    "killed",
    "sale",
    "experiment",
    "paused",
    "cancelled",
    "previewed",
    "interrupted",
    "imported",
    "held",
  ];
  const launches = await each(files, async (file) =>
    tallyOf(
      await ichido.send({
        ...launchOf(shop, file === "killed" ? "birthday" : file, file),
        skipInvalid: true,
      }),
    ),
  );
  const [{ status: event }] = await ichido.submit([WELCOME]);
  return { launches, event, requests: shop.providers.requests };
}
