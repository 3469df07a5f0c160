import { hash } from "node:crypto";
import type { Random } from "../../support/clock.ts";

/** The same numbers for the same seed: Lehmer's generator, started from a hash so that near seeds differ. */
export function seededRandom(seed: number): Random {
  const modulus = 2 ** 31 - 1;
  let state = (hash("sha256", String(seed), "buffer").readUInt32BE() % (modulus - 1)) + 1;
  return () => {
    state = (state * 48_271) % modulus;
    return state / modulus;
  };
}
