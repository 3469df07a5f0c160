/** The small part of PostgreSQL's wire protocol that is needed to share one backend. */

const code = (letter: string): number => letter.charCodeAt(0);
const QUERY = code("Q");
const SYNC = code("S");
const READY = code("Z");
const IDLE = code("I");
export const TERMINATE = code("X");

/** Splits a client's bytes into its startup packet, then requests that each get one ReadyForQuery reply. */
export class RequestReader {
  #chunks: Buffer[] = [];
  #length = 0;
  /** Where the next message starts, and how many bytes must arrive before parsing continues. */
  #offset = 0;
  #needed = 0;
  /** The startup packet alone has no type byte. */
  #typeBytes = 0;

  read(chunk: Buffer): Buffer[] {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length < this.#needed) return [];
    let bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    const requests: Buffer[] = [];
    for (;;) {
      const lengthAt = this.#offset + this.#typeBytes;
      this.#needed = lengthAt + (bytes.length < lengthAt + 4 ? 4 : Math.max(4, bytes.readUInt32BE(lengthAt)));
      if (bytes.length < this.#needed) break;
      const type = bytes[this.#offset];
      this.#offset = this.#needed;
      if (this.#typeBytes === 0 || type === QUERY || type === SYNC || type === TERMINATE) {
        requests.push(bytes.subarray(0, this.#offset));
        bytes = bytes.subarray(this.#offset);
        this.#offset = 0;
        this.#typeBytes = 1;
      }
    }
    this.#chunks = bytes.length > 0 ? [bytes] : [];
    this.#length = bytes.length;
    return requests;
  }
}

export function startupParameter(packet: Buffer, name: string): string | undefined {
  const words = packet.toString("utf8", 8).split("\0");
  return words.find((_, index) => index % 2 === 1 && words[index - 1] === name);
}

/** The reply to a startup packet: AuthenticationOk, BackendKeyData with the session's number, and ReadyForQuery. */
export function startupReply(session: number): Buffer {
  const key = Buffer.alloc(8);
  key.writeInt32BE(session);
  return Buffer.concat([message("R", Buffer.alloc(4)), message("K", key), message("Z", Buffer.of(IDLE))]);
}

export function fatal(sqlState: string, text: string): Buffer {
  return message("E", Buffer.from(`SFATAL\0C${sqlState}\0M${text}\0\0`));
}

/** Whether the backend's reply leaves a transaction open. */
export function inTransaction(reply: Buffer): boolean {
  if (reply.at(-6) !== READY) throw new Error("the backend did not finish its reply");
  return reply.at(-1) !== IDLE;
}

function message(type: string, body: Buffer): Buffer {
  const head = Buffer.alloc(5, type);
  head.writeInt32BE(body.length + 4, 1);
  return Buffer.concat([head, body]);
}
