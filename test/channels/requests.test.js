import { describe, expect, it } from "vitest";
import { MessageTooLongError } from "../../src/domain/templates/render-error.ts";
import { compose, KEY, openChannel, requestOf } from "../support/channels.js";
import { vendors } from "../support/providers.js";

const { resend, twilio, fcm, line, slack, slackWebhook } = vendors;
const TEXT = "Hanako, here is SAMPLE7K2M";
const form = (body) => Object.fromEntries(new URLSearchParams(body));

describe("resend", () => {
  it("sends the mail with its footer, unsubscribe headers and a tag that holds the key", async () => {
    const { path, headers, body } = await requestOf(resend, { settings: { replyTo: "help@shop.example" } });
    expect(path).toBe("/emails");
    expect(headers).toMatchObject({
      authorization: "Bearer re_test",
      "idempotency-key": KEY,
      "user-agent": "ichido",
    });
    expect(JSON.parse(body)).toEqual({
      from: "Example Shop <news@shop.example>",
      reply_to: "help@shop.example",
      to: "hanako@member.example",
      subject: "Happy birthday",
      text: expect.stringMatching(/^Hanako, here is SAMPLE7K2M\n.*Chiyoda.*shop.example\/u\/sample/s),
      html: expect.stringContaining('href="https://shop.example/u/sample"'),
      headers: {
        "List-Unsubscribe": "<https://shop.example/u/sample>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
      },
      tags: [{ name: "ichido_key", value: KEY }],
    });
  });
});

describe("twilio", () => {
  const bare = (body, more) => compose(twilio, { content: { body }, recipient: { footer: null }, ...more });

  it("sends a form with the footer and the callback", async () => {
    const callbackUrl = "https://promo.shop.example/callbacks?key=1&sig=a+b";
    const { headers, body } = await requestOf(twilio, { callbackUrl, fields: { name: "A&To=+1" } });
    expect(atob(headers.authorization.slice("Basic ".length))).toMatch(/^AC\w{32}:test-token$/);
    expect(form(body)).toEqual({
      To: "+15005550006",
      From: "+15005550001",
      Body: "A&To=+1, here is SAMPLE7K2M\nExample Shop https://shop.example/u/sample",
      StatusCallback: callbackUrl,
    });
  });

  it("sends through a Messaging Service", () => {
    const from = `MG${"0".repeat(32)}`;
    expect(form(bare("Hi", { settings: { from } }))).toEqual({
      To: "+15005550006",
      MessagingServiceSid: from,
      Body: "Hi",
    });
  });

  it("refuses a message past maxSegments, counted after rendering", () => {
    expect(form(bare("あ".repeat(70))).Body).toHaveLength(70);
    expect(() => bare("あ".repeat(71))).toThrow("message too long: 2 SMS segments, and the limit is 1");
    const nearlyFull = `${"a".repeat(150)}{{ name }}`;
    expect(form(bare(nearlyFull)).Body).toHaveLength(156);
    expect(() => bare(nearlyFull, { fields: { name: "花" } })).toThrow(MessageTooLongError);
  });

  it("counts the footer, and lets the channel or the message allow more", () => {
    const body = "あ".repeat(60);
    expect(() => compose(twilio, { content: { body } })).toThrow("2 SMS segments with the footer");
    expect(form(compose(twilio, { content: { body }, settings: { maxSegments: 2 } })).Body).toContain(body);
    expect(form(compose(twilio, { content: { body, maxSegments: 2 } })).Body).toContain(body);
    expect(() => bare("a".repeat(1601), { settings: { maxSegments: 24 } })).toThrow("the limit is 1600");
  });
});

describe("fcm", () => {
  it("sends a notification whose data are all text", async () => {
    const content = { title: "Hi", body: "{{ name }}", data: { yen: "{{ coupon.amount }}" } };
    const { path, headers, body } = await requestOf(fcm, { content });
    expect([path, headers.authorization]).toEqual([
      "/v1/projects/example-shop/messages:send",
      "Bearer test-token",
    ]);
    expect(JSON.parse(body)).toEqual({
      message: {
        token: "sample-push-token",
        notification: { title: "Hi", body: "Hanako" },
        data: { yen: "500" },
      },
    });
  });

  it("measures the payload in bytes", () => {
    expect(compose(fcm, { content: { body: "あ".repeat(1350) } })).toContain("あ".repeat(1350));
    expect(() => compose(fcm, { content: { body: "あ".repeat(1366) } })).toThrow(MessageTooLongError);
  });
});

describe("line", () => {
  it("pushes the text and then the bubbles, under a retry key", async () => {
    const bubbles = [{ type: "flex", altText: "{{ coupon.code }}", contents: { type: "bubble" } }];
    const { headers, body } = await requestOf(line, { content: { ...line.content, bubbles } });
    expect(headers).toMatchObject({ authorization: "Bearer test-token", "x-line-retry-key": KEY });
    expect(JSON.parse(body)).toEqual({
      to: "U0123456789abcdef0123456789abcdef",
      messages: [
        { type: "text", text: TEXT },
        { ...bubbles[0], altText: "SAMPLE7K2M" },
      ],
    });
  });

  it("gives a number to a bubble as text", () => {
    const bubbles = [{ type: "text", text: "{{ points }}" }];
    const payload = compose(line, { content: { bubbles }, fields: { points: 90 } });
    expect(JSON.parse(payload).messages).toEqual([{ type: "text", text: "90" }]);
  });

  it("measures a text in UTF-16 units", () => {
    expect(compose(line, { content: { body: "🎂".repeat(2500) } })).toContain("🎂".repeat(2500));
    expect(() => compose(line, { content: { body: "🎂".repeat(2501) } })).toThrow(MessageTooLongError);
  });

  it("keeps the path of a base URL", async () => {
    const proxied = { ...line, settings: (origin) => line.settings(`${origin}/proxy/`) };
    expect((await requestOf(proxied)).path).toBe("/proxy/v2/bot/message/push");
  });
});

describe("slack", () => {
  it("posts through the Web API, with members' values escaped", async () => {
    const { path, headers, body } = await requestOf(slack, { fields: { name: "<!channel>" } });
    expect([path, headers.authorization]).toEqual(["/api/chat.postMessage", "Bearer xoxb-test"]);
    expect(JSON.parse(body)).toEqual({
      channel: "C0123456789",
      text: "&lt;!channel&gt;, here is SAMPLE7K2M",
    });
  });

  it("posts to an incoming webhook, which has no probe", async () => {
    const { channel, send, requests } = await openChannel(slackWebhook);
    await send();
    expect(requests).toMatchObject([
      { path: "/services/T0/B0/secret", body: JSON.stringify({ text: TEXT }) },
    ]);
    expect(channel.probe).toBeUndefined();
  });

  it("refuses a text that Slack might cut", () => {
    expect(compose(slack, { content: { body: "a".repeat(4000) } })).toHaveLength(4000);
    expect(() => compose(slack, { content: { body: "a".repeat(4001) } })).toThrow(MessageTooLongError);
  });
});
