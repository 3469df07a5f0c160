import type { IncomingMessage } from "node:http";
import { type Readable, Transform } from "node:stream";
import { finished } from "node:stream/promises";
import { messageOf } from "../../support/errors.ts";
import { Problem } from "./problem.ts";

const MIB = 2 ** 20;
export const MAX_JSON_BYTES = 16 * MIB;
const MAX_UPLOAD_BYTES = 2048 * MIB;
const MAX_NESTING = 64;

const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json\s*(?:;|$)/i;
const utf8 = new TextDecoder("utf-8", { fatal: true });

export const tooLarge = (limit: number): Problem =>
  new Problem(413, "too_large", `The body is larger than the limit of ${limit / MIB} MiB.`);
const unsupported = (detail: string): Problem => new Problem(415, "unsupported_type", detail);
const malformed = (detail: string): Problem => new Problem(400, "malformed", detail);
const cutShort = (): Problem => malformed("The connection closed before the whole body had arrived.");

function hasBody({ headers }: IncomingMessage, limit: number): boolean {
  const length = Number(headers["content-length"] ?? 0);
  if (length > limit) throw tooLarge(limit);
  return length > 0 || "transfer-encoding" in headers;
}

/** A request without a body is read as an empty object. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (!hasBody(request, MAX_JSON_BYTES)) return {};
  const { "content-type": type = "application/json", "content-encoding": coding = "identity" } =
    request.headers;
  if (!JSON_TYPE.test(type)) throw unsupported("Send JSON, with Content-Type: application/json.");
  if (coding !== "identity") throw unsupported("Send JSON without a Content-Encoding.");

  const bytes = await readBytes(request);
  if (bytes.length === 0) return {};
  if (nestsTooDeep(bytes)) throw malformed(`The JSON nests deeper than the limit of ${MAX_NESTING}.`);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw malformed(`The body is not JSON in UTF-8: ${messageOf(error)}.`);
  }
}

/** Uses listeners, because leaving an iteration early destroys the connection before the error can be sent. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length > MAX_JSON_BYTES) reject(tooLarge(MAX_JSON_BYTES));
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", () => reject(cutShort()));
  });
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** Checked before parsing, because a few megabytes of brackets would parse into millions of nested lists. */
function nestsTooDeep(bytes: Buffer): boolean {
  let depth = 0;
  let quoted = false;
  for (let at = 0; at < bytes.length && depth <= MAX_NESTING; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) quoted = !quoted;
    else if (quoted) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
  }
  return depth > MAX_NESTING;
}

/** Hands `work` the file that is the request's body, or undefined if there is none. */
export async function withUpload<Result>(
  request: IncomingMessage,
  work: (file: Readable | undefined) => Promise<Result>,
): Promise<Result> {
  const type = request.headers["content-type"];
  if (!hasBody(request, MAX_UPLOAD_BYTES)) {
    if (type === undefined) return work(undefined);
    // An empty file must not count as "no file", because that would launch the campaign's own audience.
    throw new Problem(422, "audience", "The file is empty. A request without a file has no Content-Type.");
  }
  if (/^multipart\//i.test(type ?? ""))
    throw unsupported("Send the file itself as the body, not inside a form.");
  let length = 0;
  const file = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      length += chunk.length;
      done(length > MAX_UPLOAD_BYTES ? tooLarge(MAX_UPLOAD_BYTES) : null, chunk);
    },
  });
  // The stream keeps its error for whoever reads it.
  file.on("error", () => undefined);
  const arrived = finished(request).catch(() => file.destroy(cutShort()));
  try {
    return await work(request.pipe(file));
  } finally {
    // Read the rest of the body, because a browser reads no response until it has sent everything.
    request.unpipe(file).resume();
    if (length <= MAX_UPLOAD_BYTES) await arrived;
  }
}
