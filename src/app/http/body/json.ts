import type { IncomingMessage } from "node:http";
import { messageOf } from "../../../support/errors.ts";
import { Problem } from "../problem.ts";
import type { Share } from "./budget.ts";
import { JsonShape } from "./json-shape.ts";
import { hasBody, MIB, receiveBody } from "./receive.ts";

export const MAX_JSON_BYTES = 16 * MIB;
/** For all JSON bodies in progress. The largest that is allowed must fit. */
export const JSON_BUDGET_BYTES = 96 * MIB;

const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i;
const utf8 = new TextDecoder("utf-8", { fatal: true });

const unsupported = (detail: string): Problem => new Problem(415, "unsupported_type", detail);

/** A request without a body is read as an empty object. Release `share` when the value is no longer in use. */
export async function readJson(request: IncomingMessage, share: Share): Promise<unknown> {
  if (!hasBody(request, MAX_JSON_BYTES)) return {};
  const { "content-type": type = "application/json", "content-encoding": coding = "identity" } =
    request.headers;
  if (!JSON_TYPE.test(type)) throw unsupported("Send JSON, with Content-Type: application/json.");
  if (coding !== "identity") throw unsupported("Send JSON without a Content-Encoding.");

  const bytes = await receiveBody(request, { limit: MAX_JSON_BYTES, share, inspector: new JsonShape() });
  if (bytes.length === 0) return {};
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new Problem(400, "malformed", `The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}
