import { hash, randomUUID } from "node:crypto";

/** 95 bits: among a billion ids, the chance that any two are equal is about one in 10^11. */
const ID_LENGTH = 16;

/** Letters and digits, spread evenly, so that no range of documents is hotter than another. */
export function hashedId(...parts: (string | number)[]): string {
  return hash("sha512", JSON.stringify(parts), "base64").replace(/[+/]/g, "").slice(0, ID_LENGTH);
}

export const cohortKey = (campaign: string, cohort: string): string => hashedId(campaign, cohort);

export const randomId = (): string => hashedId(randomUUID());

/**
 * An index on a value that only grows takes about 500 writes a second. Each such index here starts with
 * one of these, and a query asks for them all.
 */
export const SHARDS = [0, 1, 2, 3, 4, 5, 6, 7];

export const shardOf = (id: string): number => id.charCodeAt(0) % SHARDS.length;

let lastOrder = 0;

/** Microseconds since the epoch, but larger with every call. Between processes it is as good as their clocks. */
export function nextOrder(): number {
  lastOrder = Math.max(lastOrder + 1, Date.now() * 1000);
  return lastOrder;
}
