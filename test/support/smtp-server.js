import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";
import { smtp } from "../../src/adapters/channels/smtp/smtp.ts";
import { systemClock } from "../../src/support/clock.ts";

/** What a handler of smtp-server passes to its callback to answer with this line, such as "550 No". */
export function refusal(line) {
  return Object.assign(new Error(line.slice(4)), { responseCode: Number(line.slice(0, 3)) });
}

/** A real SMTP server on loopback, for the current test. `afterMail` decides the reply to a stored mail. */
export async function startSmtpServer({ afterMail = (reply) => reply(), ...options } = {}) {
  const mails = [];
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: options.key ? [] : ["STARTTLS"],
    allowInsecureAuth: true,
    closeTimeout: 1,
    onData(stream, { id, envelope, secure, user }, reply) {
      buffer(stream).then((raw) => {
        const to = envelope.rcptTo.map(({ address }) => address);
        mails.push({
          raw: raw.toString("latin1"),
          from: envelope.mailFrom.address,
          to,
          secure,
          user,
          session: id,
        });
        afterMail(reply);
      }, reply);
    },
    ...options,
  });
  // Clients here hang up rudely on purpose, which the server reports as errors.
  const errors = [];
  server.on("error", (error) => errors.push(error));
  server.listen(0, "127.0.0.1");
  await once(server.server, "listening");
  const sockets = new Set();
  server.server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  // Not for TLS sessions: Node can crash when the socket beneath one is destroyed.
  const hangUp = () => {
    for (const socket of sockets) socket.destroy();
  };
  let closing;
  const close = () => {
    closing ??= new Promise((resolve) => server.close(resolve));
    return closing;
  };
  onTestFinished(close);
  const { port } = server.server.address();
  return { url: `smtp://127.0.0.1:${port}`, port, mails, errors, sockets, hangUp, close };
}

export async function openSmtp(settings, context = {}) {
  const parsed = smtp.settings.parse({ from: "Example Shop <news@shop.example>", ...settings });
  const channel = await smtp.open(parsed, {
    concurrency: 4,
    timeoutMs: 20_000,
    clock: systemClock,
    ...context,
  });
  onTestFinished(() => channel.close());
  return channel;
}

export function outgoingEmail(fields = {}) {
  const payload = {
    from: "news@shop.example",
    to: "aiko@example.com",
    subject: "Hi",
    text: "Hello",
    headers: {},
  };
  return { key: randomUUID(), payload: { ...payload, ...fields } };
}

/** A fresh key and a self-signed certificate for 127.0.0.1. Guard the suite with `lacks("openssl")`. */
export function selfSigned() {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout - -days 2";
  const subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  const pem = execFileSync("openssl", `${request} ${subject}`.split(" "), {
    encoding: "utf8",
    stdio: "pipe",
  });
  const split = pem.indexOf("-----BEGIN CERTIFICATE-----");
  return { key: pem.slice(0, split), cert: pem.slice(split) };
}
