import { createServer } from "node:http";

const BATCH_START = '{"messages":[{"key":';
const RESEND_BATCH_START = '[{"from":';
const STORE_START = '{"action":"create"';

/** Each message of a webhook's batch, from its key on. Parsing the JSON would take CPU from the contenders. */
const messagesIn = (text) => text.slice(BATCH_START.length, -"]}".length).split(',{"key":');

export function createHttpSink(tally, { latencyMs = 0, reply: { status = 200, body = {} } = {} }) {
  const json = JSON.stringify(body);
  const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(json) };
  const answer = (response) => response.writeHead(status, headers).end(json);

  return createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    let text = "";
    request.on("data", (chunk) => {
      text += chunk.toString("latin1");
    });
    request.on("end", () => {
      if (text.startsWith(BATCH_START)) for (const message of messagesIn(text)) tally.record(message, "");
      else if (text.startsWith(RESEND_BATCH_START))
        for (const mail of text.split('{"from":').slice(1)) tally.record(mail, "");
      else if (text.startsWith(STORE_START))
        for (const coupon of text.split('"member_id":').slice(1)) tally.record(coupon, "");
      else tally.record(text, request.headers["idempotency-key"]);
      if (latencyMs > 0) setTimeout(answer, latencyMs, response);
      else answer(response);
    });
  });
}
