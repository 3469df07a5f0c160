import { Hono } from "hono";
import { resendCallbacks } from "../../../adapters/channels/resend/callbacks.ts";
import { twilioCallbacks } from "../../../adapters/channels/twilio/callbacks.ts";
import type { CallbackReader } from "../../../domain/channels/callback.ts";
import type { Context } from "../../../operations/context.ts";
import { isOwnMessage } from "../../../operations/deliveries/own-message.ts";
import { recordReceipt } from "../../../operations/deliveries/receipt.ts";
import type { StartPart } from "../../runtime.ts";
import { BodyBudget } from "../body/budget.ts";
import { MIB } from "../body/receive.ts";
import { wholeBody } from "../body/whole-body.ts";
import { Problem } from "../problem.ts";

/** A provider that reports in batches may post up to 768 KB. */
const MAX_BODY_BYTES = MIB;
/** For all callbacks in progress. A signature covers the body, so anyone can make Ichido read one. */
const BUDGET_BYTES = 32 * MIB;

/** `POST /callbacks/{channel}`, for the channels that have a secret to check a signature with. */
export const startCallbacks: StartPart = async ({ context, role }) => {
  if (role !== "serve") return {};
  const { config } = context;
  const readers = readersOf(context);
  const body = wholeBody(MAX_BODY_BYTES, new BodyBudget(BUDGET_BYTES));

  const routes = new Hono().post("/callbacks/:channel", body, async (c) => {
    // Providers keep calling the URL that has a former name.
    const channel = config.names.channels.today(c.req.param("channel"));
    const read = readers.get(channel);
    if (!read) throw new Problem(404, "not_found", "No channel of this name takes callbacks.");
    const { pathname, search } = new URL(c.req.url);
    const publicUrl = config.publicUrl && config.publicUrl + pathname + search;
    const report = read({ publicUrl, headers: c.req.raw.headers, body: await c.req.text() });
    if (report === "forged") {
      throw new Problem(
        401,
        "bad_signature",
        "The signature does not match. Check the channel's secret, publicUrl and the clock.",
      );
    }
    // A callback that is ignored also gets a success status. Otherwise the provider would retry it, and later
    // stop calling.
    if (report !== "ignored") {
      const { reference, receipt, key } = report;
      const ours = key === undefined || (await isOwnMessage(context, channel, reference, key));
      if (ours) await recordReceipt(context, { reference, channel, receipt });
    }
    return c.body(null, 204);
  });
  return { routes };
};

function readersOf({ config, clock }: Context): Map<string, CallbackReader> {
  const readers = new Map<string, CallbackReader>();
  for (const [name, channel] of Object.entries(config.channels)) {
    const { type, authToken, webhookSecret } = channel as {
      type: string;
      authToken?: string;
      webhookSecret?: string;
    };
    if (type === "twilio" && authToken) readers.set(name, twilioCallbacks(authToken));
    if (type === "resend" && webhookSecret) readers.set(name, resendCallbacks(webhookSecret, clock));
  }
  return readers;
}
