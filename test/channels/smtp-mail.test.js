import { createHash, generateKeyPairSync, randomUUID, verify } from "node:crypto";
import { simpleParser } from "mailparser";
import { describe, expect, test } from "vitest";
import { smtp } from "../../src/adapters/channels/smtp/smtp.ts";
import { RenderError } from "../../src/domain/templates/render-error.ts";
import { openSmtp, startSmtpServer } from "../support/smtp-server.js";
import { coupon, templates } from "../support/templates.js";

const sender = { from: "例の店, Inc. <news@shop.example>", replyTo: "help@shop.example" };
const footer = {
  sender: { name: "Tom & Co", address: "1-1 Chiyoda, Tokyo", contact: "help@shop.example" },
  unsubscribeUrl: `https://promo.shop.example/u/${"t".repeat(100)}?a=1&b=2`,
};
const content = {
  subject: "Hi {{ name }}",
  body: "Code: {{ coupon.code }}\n",
  html: "<BODY>{{ name }}</BODY>",
};

function compose({ name = "Aiko", address = "aiko@example.com", ...recipient } = {}, message = content) {
  const composer = smtp.composer(smtp.content.parse(message), sender, templates);
  return composer({ address, coupon, variables: { name, coupon }, footer, ...recipient });
}

async function deliver(payload, settings = {}) {
  const { url, mails } = await startSmtpServer({ lenientAddressParsing: true });
  const key = randomUUID();
  expect(await (await openSmtp({ url, ...settings })).send({ key, payload })).toMatchObject({
    kind: "accepted",
  });
  return { key, ...mails[0], parsed: await simpleParser(Buffer.from(mails[0].raw, "latin1")) };
}

describe("composing", () => {
  test("marketing mail names its sender and the way out, in text, HTML and headers", () => {
    const { text, html, headers } = compose({ name: "<Aiko>" });
    expect(text).toBe(
      `Code: ABCD-EFGH\n\nTom & Co\n1-1 Chiyoda, Tokyo\nhelp@shop.example\nUnsubscribe: ${footer.unsubscribeUrl}\n`,
    );
    expect(html).toMatch(/^<BODY>&lt;Aiko&gt;<p .*Tom &amp; Co.*a=1&amp;b=2">Unsubscribe<\/a><\/p><\/BODY>$/);
    expect(headers).toEqual({
      "List-Unsubscribe": `<${footer.unsubscribeUrl}>`,
      "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
    });
  });

  test("transactional mail has none of that", () => {
    const { text, html, headers } = compose({ footer: null });
    expect([text, html, headers]).toEqual(["Code: ABCD-EFGH\n", "<BODY>Aiko</BODY>", {}]);
  });

  test("the link is labelled in the template's language, or as configured", () => {
    expect(compose({}, { subject: "お誕生日おめでとう", body: "x" }).text).toContain("配信停止: https:");
    expect(compose({}, { ...content, unsubscribeLabel: "Abmelden" }).text).toContain("Abmelden: https:");
  });

  test.each(["aiko", "a b@example.com", "a@example.com>\r\nDATA", "a@example.com,b"])(
    "refuses %j",
    (address) => {
      expect(() => compose({ address })).toThrow(RenderError);
    },
  );
});

describe("on the wire", () => {
  test("Japanese text, lone dots and headers arrive whole", async () => {
    const payload = compose({ name: "髙橋🎂" }, { ...content, body: "{{ name }}様\n.\n..\n終わり" });
    const { key, parsed, raw, from, to } = await deliver(payload);
    expect([from, to]).toEqual(["news@shop.example", ["aiko@example.com"]]);
    expect(parsed).toMatchObject({
      subject: "Hi 髙橋🎂",
      text: payload.text,
      html: payload.html,
      messageId: `<${key}@shop.example>`,
      from: { value: [{ name: "例の店, Inc.", address: "news@shop.example" }] },
      replyTo: { text: "help@shop.example" },
    });
    expect(raw).toContain(`List-Unsubscribe: <${footer.unsubscribeUrl}>\r\n`);
  });

  test.each([
    ["A\r\nBcc: other@example.com", "Hi A Bcc: other@example.com"],
    ["=?utf-8?B?QQ==?=", "Hi =?utf-8?B?QQ==?="],
  ])("the name %j stays text in the subject", async (name, subject) => {
    const { parsed, to } = await deliver(compose({ name }));
    expect([parsed.subject, parsed.bcc, to]).toEqual([subject, undefined, ["aiko@example.com"]]);
  });

  test.each([
    ["a..b@docomo.example", '"a..b"@docomo.example'],
    ["a.@docomo.example", '"a."@docomo.example'],
    ['"a."@docomo.example', '"a."@docomo.example'],
    ["a,b@example.com", '"a,b"@example.com'],
  ])("%s is one recipient, %s", async (address, quoted) => {
    const { to, raw } = await deliver(compose({ address }));
    expect(to).toEqual([quoted]);
    expect(raw.match(/^To: <?(.*?)>?\r$/m)[1]).toBe(quoted);
  });

  test("the DKIM signature verifies and covers one-click unsubscribe", async () => {
    const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const privateKey = keys.privateKey.export({ type: "pkcs8", format: "pem" });
    const dkim = { domain: "shop.example", selector: "s1", privateKey };
    const { raw, parsed } = await deliver(compose({ name: "髙橋" }), { dkim });

    // The relaxed canonical forms of RFC 6376, section 3.4.
    const relaxed = (name) => {
      const { line } = parsed.headerLines.find(({ key }) => key === name);
      return `${name}:${line
        .slice(name.length + 1)
        .replace(/\s+/g, " ")
        .trim()}`;
    };
    const body = raw
      .slice(raw.indexOf("\r\n\r\n") + 4)
      .replace(/[ \t]+/g, " ")
      .replace(/ \r\n/g, "\r\n");
    const signature = relaxed("dkim-signature");
    const tag = (name) => signature.match(`[ ;]${name}=([^;]*)`)[1].replaceAll(" ", "");
    const names = tag("h").split(":");
    const signed = [...names.map(relaxed), signature.replace(/ b=.*$/, " b=")].join("\r\n");

    expect([tag("d"), tag("s")]).toEqual(["shop.example", "s1"]);
    expect(names).toEqual(
      expect.arrayContaining(["from", "subject", "list-unsubscribe", "list-unsubscribe-post"]),
    );
    expect(tag("bh")).toBe(createHash("sha256").update(`${body.trimEnd()}\r\n`).digest("base64"));
    expect(verify("sha256", Buffer.from(signed), keys.publicKey, Buffer.from(tag("b"), "base64"))).toBe(true);
  });
});
