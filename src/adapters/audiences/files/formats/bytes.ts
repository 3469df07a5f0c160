import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

const CHUNK_BYTES = 32_768;
const GZIP = "1f8b";

/** A stream whose beginning can be looked at before it is read. */
export interface Bytes {
  /** The first chunk, which `chunks` also gives. */
  head: Buffer;
  startsWith(hex: string): boolean;
  chunks: AsyncIterable<Buffer>;
}

/** The content of a source, unpacked if it is gzip, in chunks of bounded size. */
export async function openBytes(source: AsyncIterable<Buffer | string>): Promise<Bytes> {
  const bytes = await peek(source);
  // A failure in the pipeline destroys its last stream, and so reaches whoever reads that.
  return bytes.startsWith(GZIP) ? peek(pipeline(bytes.chunks, createGunzip(), () => {})) : bytes;
}

async function peek(source: AsyncIterable<Buffer | string>): Promise<Bytes> {
  const rest = evenChunks(source);
  const first = await rest.next();
  const head = first.value ?? Buffer.alloc(0);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      if (first.value) yield first.value;
      yield* rest;
    } finally {
      await rest.return(undefined);
    }
  }
  return { head, startsWith: (hex) => head.toString("hex", 0, hex.length / 2) === hex, chunks: chunks() };
}

/** Gives chunks of one size, so that the result does not depend on how the source split the bytes. */
async function* evenChunks(source: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer, undefined> {
  let chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  for await (const input of source) {
    const bytes = typeof input === "string" ? Buffer.from(input) : input;
    for (let offset = 0; offset < bytes.length; ) {
      const part = bytes.subarray(offset, offset + CHUNK_BYTES - filled);
      chunk.set(part, filled);
      offset += part.length;
      filled += part.length;
      if (filled < CHUNK_BYTES) continue;
      yield chunk;
      chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      filled = 0;
    }
  }
  if (filled > 0) yield chunk.subarray(0, filled);
}
