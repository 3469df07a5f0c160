import { createHmac, createSecretKey } from "node:crypto";
import { z } from "zod";
import type { Clock } from "../../../support/clock.ts";

const PREFIX = "whsec_";
const HINT = `write ${PREFIX} and then 24 or more random bytes in base64, as from: openssl rand -base64 32`;

export const signingSecret = z
  .string(HINT)
  .trim()
  .regex(/^whsec_[A-Za-z0-9+/]{32,}={0,2}$/, HINT);

/** Gives the three Standard Webhooks headers of an attempt, as a flat list of names and values. */
export function webhookSigner(secret: string, clock: Clock): (id: string, body: string) => string[] {
  const key = createSecretKey(secret.slice(PREFIX.length), "base64");
  return (id, body) => {
    const timestamp = String(Math.floor(clock.now() / 1000));
    const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
    return ["webhook-id", id, "webhook-timestamp", timestamp, "webhook-signature", `v1,${signature}`];
  };
}
