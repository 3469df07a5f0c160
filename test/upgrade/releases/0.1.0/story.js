import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

// What before.js and after.js share.

const PUBLIC_URL = "https://promo.shop.example";
const RESEND_SECRET = Buffer.from("upgrade-tests-only-secret");
const ROWS_PER_PAGE = 4000;

export const at = (time) => `2026-10-05T${time}+09:00`;

export const openWith = (openIchido, { config, clock }, GREETING) =>
  openIchido({
    config,
    clock,
    environment: { ...process.env, GREETING },
    logger: { info() {}, warn() {}, error: console.error },
  });

/** The request that launches a campaign over a file of the project. */
export function launchOf({ folder }, campaign, file = campaign) {
  const period = { birthday: "2026", sale: "2026-10" }[campaign];
  return { campaign, period, audience: join(folder, `${file}.csv`) };
}

/** Repeated rows count once, so this file has two pages and only two members. */
export function writeTwoPages({ folder }) {
  const rows = `${"member-first,Hana\n".repeat(ROWS_PER_PAGE)}member-last,Hana\n`;
  writeFileSync(join(folder, "interrupted.csv"), `member_id,name\n${rows}`);
}

export const WELCOME = {
  campaign: "welcome",
  period: "signup-1",
  member_id: "member-new",
  name: "Ken",
  code: "W-1",
};

export function api(service, method, path, body, key = "admin-key-for-tests") {
  const headers = { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }) };
  return fetch(service.url + path, { method, headers, body: body && JSON.stringify(body) });
}

export const requestTo = (requests, channel, member) =>
  requests.find((request) => request.channel === channel && request.member === member);

/** Posts to the unsubscribe link of a Resend mail, as a mail program does. */
export function unsubscribe(service, { body }) {
  const link = JSON.parse(body).headers["List-Unsubscribe"].slice(1, -1);
  const form = new URLSearchParams({ "List-Unsubscribe": "One-Click" });
  return fetch(link.replace(PUBLIC_URL, service.url), { method: "POST", body: form });
}

/** Calls the URL that a request to Twilio named. */
export function reportFromTwilio(service, { body }, status) {
  const url = new URLSearchParams(body).get("StatusCallback");
  const form = new URLSearchParams({ MessageSid: "SM1", MessageStatus: status });
  const signature = createHmac("sha1", "test-token")
    .update(url + [...form].flat().join(""))
    .digest("base64");
  const headers = { "x-twilio-signature": signature };
  return fetch(url.replace(PUBLIC_URL, service.url), { method: "POST", headers, body: form });
}

/** Calls the webhook with the tags of a request to Resend. */
export function reportFromResend(service, request, type, clock) {
  const tags = Object.fromEntries(JSON.parse(request.body).tags.map(({ name, value }) => [name, value]));
  const body = JSON.stringify({ type, data: { email_id: "id-1", tags } });
  const seconds = String(Math.floor(clock.now() / 1000));
  const signature = createHmac("sha256", RESEND_SECRET).update(`event-1.${seconds}.${body}`).digest("base64");
  const headers = { "svix-id": "event-1", "svix-timestamp": seconds, "svix-signature": `v1,${signature}` };
  return fetch(`${service.url}/callbacks/resend`, { method: "POST", headers, body });
}
