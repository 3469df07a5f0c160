import { hash, randomUUID } from "node:crypto";

/** 95 bits: among a billion ids, the chance that any two are equal is about one in 10^11. */
const ID_LENGTH = 16;

/** An id of letters and digits. Ids are spread evenly, so that no range of documents gets more load than another. */
export function hashedId(...parts: (string | number)[]): string {
  return hash("sha512", JSON.stringify(parts), "base64").replace(/[+/]/g, "").slice(0, ID_LENGTH);
}

export const cohortKey = (campaign: string, cohort: string): string => hashedId(campaign, cohort);

export const randomId = (): string => hashedId(randomUUID());

/**
 * An index on an increasing value allows only about 500 writes a second. So each such index here starts with
 * a shard number, and a query asks for all shards.
 */
export const SHARDS = [0, 1, 2, 3, 4, 5, 6, 7];

export const shardOf = (id: string): number => id.charCodeAt(0) % SHARDS.length;

let lastOrder = 0;

/** Microseconds since the epoch, but larger with every call. Between processes it is as good as their clocks. */
export function nextOrder(): number {
  lastOrder = Math.max(lastOrder + 1, Date.now() * 1000);
  return lastOrder;
}
