import type { Receipt } from "./receipt.ts";

export interface CallbackRequest {
  /** As the provider addressed it, whatever proxies lie between. Undefined without a `publicUrl`. */
  publicUrl: string | undefined;
  headers: Headers;
  body: string;
}

/** What a provider says about one message. */
export interface Report {
  reference: string;
  receipt: Receipt;
  /** The message's idempotency key, from a provider whose callbacks also carry other senders' mail. */
  key?: string;
}

/** `ignored`: it is the provider's, but says nothing about a message of ours. */
export type CallbackReader = (request: CallbackRequest) => Report | "forged" | "ignored";
