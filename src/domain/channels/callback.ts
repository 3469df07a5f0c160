import type { Receipt } from "./receipt.ts";

export interface CallbackRequest {
  /** The URL that the provider called, before any proxy changed it. Undefined without a `publicUrl`. */
  publicUrl: string | undefined;
  headers: Headers;
  body: string;
}

/** What a provider says about one message. */
export interface CallbackReport {
  reference: string;
  receipt: Receipt;
  /** The message's idempotency key, from a provider whose callbacks also carry other senders' mail. */
  key?: string;
}

/** `ignored`: the signature is right, but the request says nothing about a message of ours. */
export type CallbackReader = (request: CallbackRequest) => CallbackReport | "forged" | "ignored";
