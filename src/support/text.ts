const LONGEST = 500;

/** Shortens outside text and replaces control characters, so that it is safe for the ledger and a terminal. */
export function storable(text: string): string {
  return text.slice(0, LONGEST).replace(/[\p{Cc}\p{Cs}]/gu, " ");
}
