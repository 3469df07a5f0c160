/** Each pass keeps at most about this many fingerprints, which take 8 bytes each. */
const TEXTS_PER_PASS = 2_000_000;

/** 53 bits from two independent hashes. Among a million texts, two are equal about once in 18,000 times. */
export function fingerprint(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x9e3779b1);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/**
 * Finds the texts that occur more than once in a source, without holding them. Each result lists, in order, the
 * fingerprints of some of those texts. A large source, by its `expected` count, is read several times.
 */
export async function* repeatedFingerprints(
  read: () => AsyncIterable<readonly string[]>,
  expected: number,
): AsyncGenerator<Float64Array> {
  const passes = Math.ceil(expected / TEXTS_PER_PASS);
  for (let pass = 0; pass < passes; pass++) {
    const found: number[] = [];
    for await (const texts of read()) {
      for (const text of texts) {
        const each = fingerprint(text);
        if (Math.floor(each / 2 ** 32) % passes === pass) found.push(each);
      }
    }
    yield Float64Array.from(found)
      .sort()
      .filter((each, at, all) => each === all[at + 1] && each !== all[at - 1]);
  }
}

/** The place of a text's fingerprint in a result of `repeatedFingerprints`, or -1. */
export function placeAmong(fingerprints: Float64Array, text: string): number {
  const wanted = fingerprint(text);
  let [start, end] = [0, fingerprints.length];
  while (start < end) {
    const middle = (start + end) >>> 1;
    if ((fingerprints[middle] as number) < wanted) start = middle + 1;
    else end = middle;
  }
  return fingerprints[start] === wanted ? start : -1;
}
