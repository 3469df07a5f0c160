import { isUtf8 } from "node:buffer";
import { isRecord } from "../../domain/members/clean.ts";
import { fail, ok, type Result } from "../../support/result.ts";

export interface Message {
  data: Buffer;
  attributes: Readonly<Record<string, string>>;
}

/** The attribute that marks Ichido's own messages. It stays on a message that is dead-lettered. */
export const KIND = "ichido_kind";
/** On a fan-out's member: the run that it belongs to. */
export const RUN = "ichido_run";
export const KINDS = { member: "fanout-member", chunk: "chunk", failure: "failed-delivery" } as const;

/** The result of handling a message. Only `issued` and `done` are acknowledged. */
export type MessageResult = { status: "issued" | "done" } | { status: "retry" | "rejected"; reason: string };

/** Returns a result for each message, in order, after its writes are committed. It does not throw. */
export type Handler = (messages: readonly Message[]) => Promise<MessageResult[]>;

export const isSettled = ({ status }: MessageResult): boolean => status === "issued" || status === "done";

const MAX_BODY_BYTES = 1_000_000;

export function bodyOf({ data }: Message): Result<Record<string, unknown>> {
  if (data.length > MAX_BODY_BYTES) return fail(`the message is larger than ${MAX_BODY_BYTES} bytes`);
  if (!isUtf8(data)) return fail("the message is not UTF-8");
  const text = data.toString();
  let body: unknown;
  try {
    body = JSON.parse(text.trim());
  } catch {
    // The parser's own message quotes the text, addresses included.
    return fail("the message is not valid JSON");
  }
  return isRecord(body) ? ok(body) : fail("the message must be one JSON object");
}

/** The last part of a resource's name. A dead letter names its subscription only in this form. */
export const shortName = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
