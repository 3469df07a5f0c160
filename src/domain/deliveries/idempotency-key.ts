import { hash } from "node:crypto";

export interface MessageIdentity {
  installationId: string;
  campaign: string;
  period: string;
  memberId: string;
  message: string;
  /** The channel's name, for any step but the message's first. */
  fallback?: string | undefined;
}

/** A name-based UUID: every attempt at a message, by any worker, gets the same one. */
export function idempotencyKey({
  installationId,
  campaign,
  period,
  memberId,
  message,
  fallback,
}: MessageIdentity): string {
  const step = fallback === undefined ? message : `${message}/${fallback}`;
  // None of the parts can hold a line break, so different identities never join to the same text.
  const hex = hash("sha256", `${installationId}\n${campaign}\n${period}\n${memberId}\n${step}`);
  // Marked version 5, not 8, because some receivers' UUID checks know only versions 1 to 5.
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-5${hex.slice(13, 16)}-a${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
