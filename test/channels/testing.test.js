import { describe, expect, it } from "vitest";
import { liquidTemplates } from "../../src/domain/templates/liquid.ts";
import { channelContract, recordingChannel, sampleRecipient } from "../../src/tools/testing/index.ts";
import { typeOf } from "../support/channels.js";
import { startProvider, vendors } from "../support/providers.js";

describe("the contract catches a channel that", () => {
  const good = typeOf(vendors.webhook);
  const sending = (send) => ({
    async open(...args) {
      const channel = await good.open(...args);
      return { ...channel, send: (message) => send(channel, message) };
    },
  });
  const reporting = (change) =>
    sending(async (channel, message) => change(await channel.send(message), message));
  let counter = 0;

  it.each([
    [
      "retries on its own",
      "lost reply",
      /reached the provider 2 times/,
      sending((channel, message) => channel.send(message).then(() => channel.send(message))),
    ],
    [
      "calls a lost reply safe to retry",
      "lost reply",
      /expected unknown/,
      reporting(() => ({ kind: "retry", cause: "unreachable", detail: "" })),
    ],
    [
      "calls a refused connection unknown",
      "refused connection",
      /expected retry\/unreachable/,
      reporting(() => ({ kind: "unknown", detail: "" })),
    ],
    [
      "claims success without sending",
      "many messages",
      /arrived 0 times/,
      sending(async () => ({ kind: "accepted" })),
    ],
    [
      "does not pass on the key",
      "repeats the key",
      /not given the message's key/,
      sending((channel, message) => channel.send({ ...message, key: "other" })),
    ],
    [
      "logs the message",
      "permanent refusal",
      /shows an address or a coupon code/,
      reporting((outcome, { payload }) => ({ ...outcome, detail: JSON.stringify(payload) })),
    ],
    ["composes differently each time", "same payload", /equal/, { composer: () => () => String(counter++) }],
    ["freezes what JSON cannot hold", "same payload", /plain JSON/, { freeze: () => new Date(0) }],
  ])("%s", async (_name, caseName, complaint, fault) => {
    const cases = channelContract({
      type: { ...good, ...fault },
      content: vendors.webhook.content,
      start: (behaviour) => startProvider(vendors.webhook, behaviour),
    });
    await expect(cases.find(({ name }) => name.includes(caseName)).run()).rejects.toThrow(complaint);
  });
});

it("the recording channel keeps every attempt, and apart from them what was accepted", async () => {
  const type = recordingChannel({
    address: "email",
    respond: (_message, attempt) =>
      attempt === 1 ? { kind: "retry", cause: "throttled", detail: "busy" } : { kind: "accepted" },
  });
  const composer = type.composer({ body: "Hi {{ name }}" }, null, liquidTemplates({ timezone: "UTC" }));
  const payload = composer(sampleRecipient(type));
  const channel = await type.open();
  const kinds = [];
  for (const key of ["a", "b", "a"]) kinds.push((await channel.send({ key, payload })).kind);

  expect(kinds).toEqual(["retry", "retry", "accepted"]);
  expect(type.attempts.map(({ key }) => key)).toEqual(["a", "b", "a"]);
  expect(type.sent).toMatchObject([
    { key: "a", member_id: "00123", address: "hanako@member.example", body: "Hi Hanako" },
  ]);
});
