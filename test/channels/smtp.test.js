import { describe, expect, test, vi } from "vitest";
import { serverOf } from "../../src/adapters/channels/smtp/settings.ts";
import { smtp } from "../../src/adapters/channels/smtp/smtp.ts";
import { systemClock } from "../../src/support/clock.ts";
import { freePort, lacks } from "../support/programs.js";
import { openSmtp, outgoingEmail, refusal, selfSigned, startSmtpServer } from "../support/smtp-server.js";

const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 5 });

/** A clock whose one pending deadline passes when the test says so. */
function deadlineOnDemand() {
  const clock = {
    ...systemClock,
    after(_, action) {
      clock.expire = action;
      return () => {};
    },
  };
  return clock;
}

test.each([
  ["onConnect", "421 4.7.0 Too many connections", "throttled"],
  ["onConnect", "554 No service for you", "credentials"],
  ["onMailFrom", "550 5.1.0 Unknown sender", "credentials"],
  ["onRcptTo", "450 4.2.0 <aiko@example.com>: Greylisted", "unavailable"],
  ["onRcptTo", "421 Shutting down", "throttled"],
  ["afterMail", "454 Throttling failure: Maximum sending rate exceeded.", "throttled"],
])("%s answering %s is tried once and reported as %s", async (step, line, cause) => {
  const refuse = vi.fn((...parts) => parts.at(-1)(refusal(line)));
  const { url } = await startSmtpServer({ [step]: refuse });
  const outcome = await (await openSmtp({ url })).send(outgoingEmail());
  expect(outcome).toEqual({ kind: "retry", cause, detail: expect.stringContaining(line.slice(0, 3)) });
  expect(refuse).toHaveBeenCalledOnce();
});

describe("connections", () => {
  test("are reused, even after a refused recipient", async () => {
    const onRcptTo = ({ address }, _, reply) =>
      reply(address.startsWith("gone") ? refusal("550 5.1.1 No") : null);
    const { url, mails } = await startSmtpServer({ onRcptTo });
    const channel = await openSmtp({ url });
    await channel.send(outgoingEmail());
    expect(await channel.send(outgoingEmail({ to: "gone@example.com" }))).toEqual({
      kind: "rejected",
      detail: "SMTP 550 5.1.1 at RCPT TO",
      deadAddress: true,
    });
    await channel.send(outgoingEmail());
    expect(mails.map(({ session }) => session)).toEqual([mails[0].session, mails[0].session]);
  });

  test("that have carried a mail report a later 421 as throttling, and do not try again", async () => {
    const onMailFrom = vi.fn((_from, _session, reply) =>
      reply(mails.length > 0 ? refusal("421 4.7.0 Try again later") : null),
    );
    const { url, mails } = await startSmtpServer({ onMailFrom });
    const channel = await openSmtp({ url });
    await channel.send(outgoingEmail());
    expect(await channel.send(outgoingEmail())).toEqual({
      kind: "retry",
      cause: "throttled",
      detail: "SMTP 421 4.7.0 at MAIL FROM",
    });
    expect(onMailFrom).toHaveBeenCalledTimes(2);
  });

  test("are replaced after messagesPerConnection", async () => {
    const { url, mails } = await startSmtpServer();
    const channel = await openSmtp({ url, messagesPerConnection: 2 });
    for (let sent = 0; sent < 3; sent++) await channel.send(outgoingEmail());
    expect(mails.map(({ session }) => session === mails[0].session)).toEqual([true, true, false]);
  });

  test("that the server dropped while idle cost at most a certain retry", async () => {
    const { url, mails, hangUp } = await startSmtpServer();
    const channel = await openSmtp({ url });
    await channel.send(outgoingEmail());
    hangUp();
    const first = await channel.send(outgoingEmail());
    const last = first.kind === "retry" ? await channel.send(outgoingEmail()) : first;
    expect([last.kind, mails.length]).toEqual(["accepted", 2]);
  });

  test("number no more than the sends in flight, and are all closed at the end", async () => {
    const { url, mails, sockets } = await startSmtpServer();
    const channel = await openSmtp({ url });
    const lane = async () => {
      for (let sent = 0; sent < 25; sent++) await channel.send(outgoingEmail());
    };
    await Promise.all([lane(), lane(), lane(), lane()]);
    expect([mails.length, sockets.size]).toEqual([100, 4]);
    await channel.close();
    await until(() => expect(sockets.size).toBe(0));
  });
});

describe("the deadline", () => {
  test.each([
    ["onConnect", "unreachable"],
    ["onMailFrom", "unavailable"],
    ["onRcptTo", "unavailable"],
  ])("during %s is a retry, and the mail does not follow when the server wakes", async (step, cause) => {
    const stall = vi.fn();
    const { url, mails, sockets } = await startSmtpServer({ [step]: stall });
    const clock = deadlineOnDemand();
    const sending = (await openSmtp({ url }, { clock })).send(outgoingEmail());
    await until(() => expect(stall).toHaveBeenCalled());
    clock.expire();
    expect(await sending).toMatchObject({ kind: "retry", cause });
    stall.mock.lastCall.at(-1)();
    await until(() => expect(sockets.size).toBe(0));
    expect(mails).toEqual([]);
  });

  test("after the final dot is unknown", async () => {
    const { url, mails } = await startSmtpServer({ afterMail: () => {} });
    const clock = deadlineOnDemand();
    const sending = (await openSmtp({ url }, { clock })).send(outgoingEmail());
    await until(() => expect(mails).toHaveLength(1));
    clock.expire();
    expect(await sending).toEqual({ kind: "unknown", detail: expect.stringContaining("ETIMEDOUT") });
  });
});

test("the deadline of a probe closes its connection", async () => {
  const onConnect = vi.fn();
  const { url, sockets } = await startSmtpServer({ onConnect });
  const clock = deadlineOnDemand();
  const probing = (await openSmtp({ url }, { clock })).probe();
  await until(() => expect(onConnect).toHaveBeenCalled());
  clock.expire();
  expect(await probing).toMatchObject({ kind: "retry", cause: "unreachable" });
  await until(() => expect(sockets.size).toBe(0));
});

describe("logging in", () => {
  const onAuth = ({ username, password }, _, reply) =>
    password === "p/ss@word" ? reply(null, { user: username }) : reply(refusal("535 5.7.8 No"));

  test("uses the decoded user and password", async () => {
    const { port, mails } = await startSmtpServer({ onAuth, authOptional: false });
    const channel = await openSmtp({ url: `smtp://me%40shop:p%2Fss%40word@127.0.0.1:${port}` });
    expect(await channel.probe()).toEqual({ kind: "accepted" });
    expect(mails).toEqual([]);
    await channel.send(outgoingEmail());
    expect(mails).toMatchObject([{ user: "me@shop" }]);
  });

  test("wrongly, or not at all, is the channel's fault", async () => {
    const { url, port } = await startSmtpServer({ onAuth, authOptional: false });
    const wrong = await openSmtp({ url: `smtp://me:wrong@127.0.0.1:${port}` });
    const absent = await openSmtp({ url });
    const outcomes = await Promise.all([
      wrong.probe(),
      wrong.send(outgoingEmail()),
      absent.send(outgoingEmail()),
    ]);
    expect(outcomes.map(({ cause }) => cause)).toEqual(["credentials", "credentials", "credentials"]);
  });
});

test("a probe reports a server that is down", async () => {
  const channel = await openSmtp({ url: `smtp://127.0.0.1:${await freePort()}` });
  expect(await channel.probe()).toEqual({
    kind: "retry",
    cause: "unreachable",
    detail: "no connection (ECONNREFUSED)",
  });
});

describe.skipIf(lacks("openssl"))("TLS", () => {
  describe.each(["smtp", "smtps"])("over %s", (scheme) => {
    const start = async () => {
      const identity = selfSigned();
      const { port, mails } = await startSmtpServer({ ...identity, secure: scheme === "smtps" });
      return { url: `${scheme}://127.0.0.1:${port}`, ca: identity.cert, mails };
    };

    test("carries mail to a trusted server", async () => {
      const { url, ca, mails } = await start();
      await (await openSmtp({ url, ca, tls: "required" })).send(outgoingEmail());
      expect(mails).toMatchObject([{ secure: true }]);
    });

    test("refuses an untrusted certificate", async () => {
      const { url, mails } = await start();
      const outcome = await (await openSmtp({ url, tls: "required" })).send(outgoingEmail());
      expect(outcome).toEqual({
        kind: "retry",
        cause: "credentials",
        detail: expect.stringContaining("SELF_SIGNED"),
      });
      expect(mails).toEqual([]);
    });

    test("is still used where it is optional", async () => {
      const { url, mails } = await start();
      await (await openSmtp({ url })).send(outgoingEmail());
      expect(mails).toMatchObject([{ secure: true }]);
    });
  });

  test.each(["smtp", "smtps"])(
    "required by %s, a plain server gets no password and no mail",
    async (scheme) => {
      const onAuth = vi.fn();
      const { port, mails } = await startSmtpServer({ onAuth });
      const channel = await openSmtp({ url: `${scheme}://me:secret@127.0.0.1:${port}`, tls: "required" });
      expect(await channel.send(outgoingEmail())).toMatchObject({ kind: "retry", cause: "credentials" });
      expect([onAuth.mock.calls, mails]).toEqual([[], []]);
    },
  );
});

describe("settings", () => {
  const valid = { url: "smtp://mail.shop.example", from: "news@shop.example" };

  test.each([
    [{}, true],
    [{ url: "smtp://127.0.0.1.shop.example" }, true],
    [{ url: "smtp://10.0.0.5:25" }, true],
    [{ url: "smtp://10.0.0.5:25", tls: "optional" }, false],
    [{ url: "smtp://LocalHost:25" }, false],
    [{ url: "smtp://[::1]:25" }, false],
  ])("%j requires verified TLS: %s", (settings, required) => {
    const { options } = serverOf(smtp.settings.parse({ ...valid, ...settings }));
    expect(options).toMatchObject({ requireTLS: required, tls: { rejectUnauthorized: required } });
  });

  test.each([
    [{ url: "https://mail.shop.example" }, "smtp://"],
    [{ url: "smtp://me:hunter2/x@mail.shop.example" }, "%2F"],
    [{ url: "smtp://me:hunter2%@mail.shop.example" }, "%25"],
    [{ url: "smtp://me@mail.shop.example" }, "user:password"],
    [{ url: "smtp://mail.shop.example?ignoreTLS=true" }, "nothing after the port"],
    [{ from: "Example Shop" }, "one address"],
    [{ from: "a@shop.example,b@shop.example" }, "one address"],
    [{ replyTo: "Shop\r\nBcc: x <a@shop.example>" }, "one address"],
    [{ dkim: { domain: "shop.example", selector: "s1", privateKey: "hunter2" } }, "RSA private key"],
  ])("refuse %j without repeating a secret", (settings, hint) => {
    const { error } = smtp.settings.safeParse({ ...valid, ...settings });
    expect(error.message).toContain(hint);
    expect(error.message).not.toContain("hunter2");
  });

  test("reach a snapshot without the server", () => {
    expect(smtp.freeze(smtp.settings.parse(valid))).toStrictEqual({ from: valid.from });
  });
});
