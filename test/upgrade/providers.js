import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

const ACCEPTED = { status: 200, body: { ok: true, id: "id-1", sid: "SM1", name: "messages/1" } };

/** Every message of a fixture's project prints its member's id. */
const memberIn = (body) => /member-[a-z]+/.exec(body)?.[0];

/**
 * Stands for every provider of a fixture's project, and lists each message in `requests` as
 * `{ channel, member, key, path, body }`. The first part of a request's path names its channel.
 * `answer(request)` may give `{ status, body }`, "lose" to hang up, or "hang". By default it accepts.
 */
export async function startProviders() {
  const providers = { requests: [], answer: () => undefined };

  const http = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const { url: path, headers } = incoming;
    const key = headers["idempotency-key"] ?? headers["x-line-retry-key"] ?? null;
    const request = { channel: path.split("/")[1], member: memberIn(body), key, path, body };
    // A probe names no member.
    if (request.member) providers.requests.push(request);
    const reply = providers.answer(request) ?? ACCEPTED;
    if (reply === "lose") response.destroy();
    else if (reply !== "hang") {
      response.writeHead(reply.status, { "content-type": "application/json" });
      response.end(JSON.stringify(reply.body ?? {}));
    }
  });
  http.keepAliveTimeout = 0;

  const smtp = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onData(stream, _session, done) {
      simpleParser(stream).then((mail) => {
        providers.requests.push(requestOf(mail));
        done();
      }, done);
    },
  });

  await Promise.all([http, smtp].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  return Object.assign(providers, {
    environment: {
      PROVIDERS: `http://127.0.0.1:${http.address().port}`,
      SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}`,
    },
    close() {
      http.close().closeAllConnections();
      smtp.close();
    },
  });
}

/** A mail's bytes hold its date and MIME framing, and it is never repeated, so what it says is compared. */
function requestOf({ messageId, from, to, subject, text, html, headers }) {
  const content = { from: from.value, to: to.value, subject, text, html, list: headers.get("list") };
  return {
    channel: "smtp",
    member: memberIn(text),
    key: messageId,
    path: null,
    body: JSON.stringify(content),
  };
}
