import type { InvalidValue } from "../invalid-value.ts";
import { MAX_ID_LENGTH } from "../limits.ts";

/** A spreadsheet's exponent has a sign or a decimal point. `12e345` has neither and is an ordinary hex id. */
export const EXPONENT_NOTATION = /^-?\d+(?:[.,]\d+e[+-]?|e\+)\d+$/i;

export const ROUNDED: InvalidValue = {
  problem: "was rounded by a spreadsheet or by being stored as a number; export it again as text",
};

export function cleanId(text: string): string | InvalidValue {
  if (text.length > MAX_ID_LENGTH) return { problem: `is longer than ${MAX_ID_LENGTH} characters` };
  if (EXPONENT_NOTATION.test(text)) return ROUNDED;
  if (/[\p{Cc}\u200b\u2060\ufeff]/u.test(text)) {
    return { problem: "holds a line break, control character or invisible space; remove it" };
  }
  return text;
}
