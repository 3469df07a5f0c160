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

/** The content of a source, unpacked if it is gzip, in pieces of bounded size. */
export async function openBytes(source: AsyncIterable<Buffer | string>): Promise<Bytes> {
  const bytes = await peek(source);
  // A failure in the pipeline destroys its last stream, and so reaches whoever reads that.
  return bytes.startsWith(GZIP) ? peek(pipeline(bytes.chunks, createGunzip(), () => {})) : bytes;
}

async function peek(source: AsyncIterable<Buffer | string>): Promise<Bytes> {
  const pieces = evenPieces(source);
  const first = await pieces.next();
  const head = first.value ?? Buffer.alloc(0);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      if (first.value) yield first.value;
      yield* pieces;
    } finally {
      await pieces.return(undefined);
    }
  }
  return { head, startsWith: (hex) => head.toString("hex", 0, hex.length / 2) === hex, chunks: chunks() };
}

/** Makes what follows independent of how a network or a caller happened to cut the bytes. */
async function* evenPieces(source: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer, undefined> {
  let piece = Buffer.allocUnsafe(CHUNK_BYTES);
  let filled = 0;
  for await (const chunk of source) {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    for (let offset = 0; offset < bytes.length; ) {
      const part = bytes.subarray(offset, offset + CHUNK_BYTES - filled);
      piece.set(part, filled);
      offset += part.length;
      filled += part.length;
      if (filled < CHUNK_BYTES) continue;
      yield piece;
      piece = Buffer.allocUnsafe(CHUNK_BYTES);
      filled = 0;
    }
  }
  if (filled > 0) yield piece.subarray(0, filled);
}
