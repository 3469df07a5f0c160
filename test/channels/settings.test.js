import { expect, it } from "vitest";
import { builtInChannelTypes } from "../../src/adapters/channels/registry.ts";
import { typeOf } from "../support/channels.js";
import { vendors } from "../support/providers.js";

const complaints = (schema, value) =>
  schema
    .safeParse(value)
    .error?.issues.map(({ message }) => message)
    .join("\n");

it.each([
  ["webhook", { url: "push.shop.example/send" }, "starting with https://"],
  ["webhook", { url: "ftp://push.shop.example" }, "starting with https://"],
  ["webhook", { url: "https://me:secret@push.shop.example" }, "take the user name and password out"],
  ["webhook", { dedupesFor: 24 }, "a number and a unit"],
  ["webhook", { headers: { "Idempotency-Key": "fixed" } }, "remove this header"],
  ["webhook", { headers: { "X Key": "a" } }, "write a header name"],
  ["webhook", { headers: { "X-Key": "a\r\nX-Other: b" } }, "one line of ASCII"],
  ["webhook", { headers: { "X-Version": 2 } }, "in quotes"],
  ["webhook", { secret: "hunter2" }, "openssl rand"],
  ["resend", { apiKey: undefined }, "a Resend API key"],
  ["twilio", { from: 15005550001 }, "in quotes"],
  ["twilio", { accountSid: `SK${"0".repeat(32)}` }, "Account SID"],
  ["twilio", { maxSegments: 0 }, "from 1 to 24"],
  ["line", { accessToken: "Bearer abc" }, "no spaces"],
  ["fcm", { projectId: "projects/shop" }, "project's ID"],
  ["slack", { channel: undefined }, "both token and channel"],
  ["slack", { url: "https://hooks.slack.example/x" }, "either url"],
])("%s refuses the settings %j", (name, change, fix) => {
  const vendor = vendors[name];
  expect(
    complaints(typeOf(vendor).settings, { ...vendor.settings("http://127.0.0.1"), ...change }),
  ).toContain(fix);
});

it.each([
  ["webhook", { title: "Hi" }, "a body, or a payload"],
  ["twilio", { body: { "{ name }": null } }, "in quotes if it starts with {{"],
  ["line", {}, "a body, or bubbles"],
  ["line", { body: "Hi", bubbles: Array(5).fill({ type: "image" }) }, "the body counts as one"],
  ["fcm", { body: "Hi", data: { yen: 500 } }, "in quotes"],
  ["fcm", { body: "Hi", data: { from: "shop" } }, "rename the key"],
])("%s refuses the message %j", (name, content, fix) => {
  expect(complaints(typeOf(vendors[name]).content, content)).toContain(fix);
});

it.each(builtInChannelTypes)("$name describes every key", ({ settings, content }) => {
  const keys = [...Object.entries(settings.shape), ...Object.entries(content.shape)];
  const described = (schema) => schema.description ?? schema.unwrap?.().description;
  expect(keys.filter(([, schema]) => !described(schema)).map(([key]) => key)).toEqual([]);
});

it.each(Object.entries(vendors))("%s keeps secrets out of snapshots", (_name, vendor) => {
  const type = typeOf(vendor);
  const frozen = type.freeze(type.settings.parse(vendor.settings("http://127.0.0.1")));
  expect(JSON.stringify(frozen)).not.toMatch(/test|secret/);
});
