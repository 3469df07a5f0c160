const LONGEST = 500;

/** Shortens outside text and replaces control characters, so that it is safe for the ledger and a terminal. */
export function storable(text: string): string {
  return text.slice(0, LONGEST).replace(/[\p{Cc}\p{Cs}]/gu, " ");
}

/** About how much text a value holds. It looks only a few levels deep, so a value may refer to itself. */
export function charactersIn(value: unknown, levels = 6): number {
  if (typeof value === "string") return value.length;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== "object" || value === null || levels === 0) return 0;
  return Object.values(value).reduce((sum: number, each) => sum + charactersIn(each, levels - 1), 0);
}
