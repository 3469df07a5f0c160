import { z } from "zod";
import type { Channel, ChannelType, Recipient } from "../../../domain/channels/channel.ts";
import { summaryOf } from "../../../domain/deliveries/batches.ts";
import type { Templates } from "../../../domain/templates/templates.ts";
import { because } from "../../../support/explanations/catalogue.ts";
import { hint } from "../../../support/hints.ts";
import { wholeNumber } from "../../../support/schema.ts";
import { duration } from "../../../support/units.ts";
import { template } from "../content.ts";
import { type HttpRequest, type OpenHttpClient, USER_AGENT } from "../http/client.ts";
import { headersSetting, withDefault } from "../http/headers.ts";
import { BATCH_REPLY, httpChannel } from "../http/http-channel.ts";
import { openHttpClient } from "../http/open-client.ts";
import { PIPELINE_DEPTH } from "../http/pipeline-gate.ts";
import { asProbeOutcome, detailOf, outcomeOfFailure, outcomeOfStatus, retry } from "../http/replies.ts";
import { httpUrl, splitUrl } from "../http/settings.ts";
import { signingSecret, webhookSigner } from "../http/standard-webhooks.ts";
import { batchBody, batchOutcome, LARGEST_BATCH } from "./batch.ts";
import { reasonIn, withReason } from "./reason.ts";

const GENERAL_HEADER = /^(user-agent|content-type|accept.*)$/i;

const settings = z.strictObject({
  url: httpUrl.describe("Where each message is posted."),
  dedupesFor: duration
    .optional()
    .describe("How long the receiver ignores a repeated Idempotency-Key. Leave it out unless it does."),
  batch: wholeNumber(1, LARGEST_BATCH)
    .optional()
    .describe('Posts up to this many messages in one request, as {"messages": [...]}.'),
  pipelining: z
    .boolean()
    .optional()
    .describe("False keeps to one request at a time on each connection, even at thousands a second."),
  safe503: z
    .boolean()
    .optional()
    .describe("True if every 503, also from a gateway in between, means that nothing was done."),
  headers: headersSetting,
  secret: signingSecret.optional().describe("Signs each request as Standard Webhooks specifies."),
  healthUrl: httpUrl
    .optional()
    .describe("Answers a GET with 2xx when the receiver is up. Asked during an outage."),
});

const content = z
  .strictObject({
    title: template("The title, as a template.").optional(),
    body: template("The text, as a template.").optional(),
    payload: z
      .json()
      .optional()
      .describe("JSON to post instead of the usual shape. Its strings are templates."),
  })
  .refine(({ body, payload }) => body !== undefined || payload !== undefined, {
    path: ["body"],
    error: hint(because("body_or_payload")),
  });

type Settings = z.output<typeof settings>;
type Content = z.output<typeof content>;

/** Serialised only when it is sent: a launch composes every message once beforehand, just to check it. */
function composer(message: Content, templates: Templates): (recipient: Recipient) => unknown {
  const title = message.title === undefined ? undefined : templates.text(message.title);
  const body = message.body === undefined ? undefined : templates.text(message.body);

  if (message.payload !== undefined) {
    const payload = templates.json(message.payload);
    if (!title && !body) return ({ variables }) => payload(variables);
    return ({ variables }) => {
      const texts = { ...(title && { title: title(variables) }), ...(body && { body: body(variables) }) };
      return payload({ ...variables, ...texts });
    };
  }
  return ({ member, coupon, variables }) => ({
    member_id: member.member_id,
    title: title?.(variables) ?? null,
    body: body?.(variables),
    coupon,
  });
}

/** The URL and the headers choose the receiver. A token may choose an account, but a password beside a name does not. */
function account({ url, headers = {} }: Settings): unknown {
  const identifying = Object.entries(headers).flatMap(([name, value]) => {
    const [, basic] = /^basic (.+)/i.exec(value) ?? [];
    if (basic) return [[name.toLowerCase(), Buffer.from(basic, "base64").toString().split(":")[0]]];
    return GENERAL_HEADER.test(name) ? [] : [[name.toLowerCase(), value]];
  });
  return [splitUrl(url), Object.fromEntries(identifying)];
}

/** A receiver of batches gets that shape even for a single message, such as a test. */
function onlyBatches({ sendBatch, close }: Channel): Channel {
  const post = sendBatch as NonNullable<Channel["sendBatch"]>;
  return {
    send: async (message) => summaryOf(await post({ key: message.key, messages: [message] })),
    sendBatch: (batch) => post(batch),
    close,
  };
}

export function webhookType(
  openClient: OpenHttpClient = openHttpClient,
): ChannelType<Settings, Content, null, unknown> {
  return {
    name: "webhook",
    address: null,
    toMemberId: true,
    reads: [],
    settings,
    content,
    choosesRecipient: ({ payload }) => payload !== undefined,
    defaults: { concurrency: 64 },
    dedupeWindowMs: ({ dedupesFor }) => dedupesFor ?? 0,
    batching: ({ batch }) => (batch === undefined ? undefined : { most: batch, keyedBy: "message" }),
    account,
    freeze: () => null,
    composer: (message, _frozen, templates) => composer(message, templates),

    preview(payload) {
      const { title, body } = (payload ?? {}) as { title?: unknown; body?: unknown };
      return typeof body === "string"
        ? { title: typeof title === "string" ? title : undefined, text: body }
        : { text: JSON.stringify(payload) };
    },

    async open(
      { url, dedupesFor = 0, batch, pipelining = true, safe503, headers = {}, secret, healthUrl },
      context,
    ) {
      const { clock, timeoutMs, paced } = context;
      const { origin, path } = splitUrl(url);
      const configured = withDefault(Object.entries(headers).flat(), USER_AGENT);
      const fixed = withDefault(configured, ["content-type", "application/json"]);
      const sign = secret === undefined ? undefined : webhookSigner(secret, clock);

      // Pipelining may repeat a request at once, which only a receiver that deduplicates can take, and no rate allows.
      const pipelined = pipelining && batch === undefined && dedupesFor > timeoutMs && !paced;
      const client = await openClient(origin, {
        ...context,
        ...(batch !== undefined && BATCH_REPLY),
        ...(pipelined && { pipelineDepth: PIPELINE_DEPTH }),
      });
      const http = httpChannel<unknown>(client, {
        request({ key, payload }) {
          const body = JSON.stringify(payload);
          const all = ["idempotency-key", key, ...fixed];
          if (sign) all.push(...sign(key, body));
          return { method: "POST", path, headers: all, body };
        },
        batch: {
          // It has no Idempotency-Key, because a repeat may group the messages differently.
          request({ key, messages }) {
            const body = batchBody(messages);
            return { method: "POST", path, headers: sign ? [...fixed, ...sign(key, body)] : fixed, body };
          },
          accepted: batchOutcome,
        },
        outcome(reply) {
          // From a receiver that deduplicates, 409 says that it is still working on this key.
          if ((reply.status === 503 && safe503) || (reply.status === 409 && dedupesFor > 0))
            return retry("unavailable", detailOf(reply), reply, clock);
          const outcome = outcomeOfStatus(reply, clock);
          return outcome.kind === "rejected" ? withReason(outcome, reasonIn(reply)) : outcome;
        },
      });
      const channel = batch === undefined ? http : onlyBatches(http);
      if (healthUrl === undefined) return channel;

      const health = splitUrl(healthUrl);
      const healthClient = await openClient(health.origin, context);
      // The headers may hold credentials, which are for the receiver's origin alone.
      const check: HttpRequest = {
        method: "GET",
        path: health.path,
        headers: health.origin === origin ? configured : USER_AGENT,
        body: null,
      };
      return {
        ...channel,
        async probe() {
          const result = await healthClient.exchange(check);
          return asProbeOutcome(
            result.kind === "reply" ? outcomeOfStatus(result, clock) : outcomeOfFailure(result),
          );
        },
        async close() {
          await Promise.all([channel.close(), healthClient.close()]);
        },
      };
    },
  };
}
