import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";

/**
 * A decoder for text that begins with `head`. A byte-order mark overrides `encoding`, and bytes that do not fit
 * throw a TypeError. Node's own TextDecoder differs from the Encoding Standard, and from one version to the next.
 */
export function strictDecoder(head: Uint8Array, encoding = "utf-8"): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(head) ?? encoding, { fatal: true });
}
