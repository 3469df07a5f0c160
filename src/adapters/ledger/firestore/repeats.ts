import { hash } from "node:crypto";

/** A row, split into the key that must be unique and the content that is compared between rows with that key. */
export interface Keyed {
  line: number;
  key: string;
  content: string;
}

/** A summary of the rows that have the same key. */
export interface KeySummary {
  firstLine: number;
  lastLine: number;
  digest: string;
  differs: boolean;
}

/** The keys held in memory at a time. An audience with more repeated ones is read more often. */
const KEYS_PER_PASS = 100_000;

const fingerprint = (key: string): number => hash("sha1", key, "buffer").readUIntBE(0, 6);

/** Yields, some at a time, the keys that may be on several rows. It keeps one number for each other row. */
export async function* repeatedKeys(
  pages: () => AsyncIterable<Keyed[]>,
): AsyncGenerator<Map<string, KeySummary>> {
  const shared = await sharedFingerprints(pages());
  for (let start = 0; start < shared.length; start += KEYS_PER_PASS) {
    const wanted = new Set(shared.slice(start, start + KEYS_PER_PASS));
    const seen = new Map<string, KeySummary>();
    for await (const rows of pages()) {
      for (const { line, key, content } of rows) {
        if (!wanted.has(fingerprint(key))) continue;
        const digest = hash("sha256", content, "base64");
        const summary = seen.get(key) ?? { firstLine: line, lastLine: line, digest, differs: false };
        summary.lastLine = line;
        summary.differs ||= digest !== summary.digest;
        seen.set(key, summary);
      }
    }
    yield seen;
  }
}

async function sharedFingerprints(pages: AsyncIterable<Keyed[]>): Promise<Float64Array> {
  const found: number[] = [];
  for await (const rows of pages) for (const { key } of rows) found.push(fingerprint(key));
  return Float64Array.from(found)
    .sort()
    .filter((each, at, all) => each === all[at + 1] && each !== all[at - 1]);
}
