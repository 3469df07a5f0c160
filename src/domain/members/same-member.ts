/*
 * When two ids differ only by what a spreadsheet, a keyboard or copy-and-paste does to text.
 * Ids are stored as they were written. The keys here are only compared.
 */

/** A spreadsheet keeps this many digits of a number, and turns the rest to zero. */
const SPREADSHEET_DIGITS = 15;

const ALREADY_A_KEY = /^(?:[1-9]\d*|[a-z][a-z\d_-]*)$/;
const DIGITS = /^\d+$/;
const INVISIBLE = /[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
/** Japanese keyboards type `ー` for a hyphen. */
const DASHES = /[\p{Pd}−ー─━⁃]/gu;
/** The marks that make a spreadsheet keep a value as text, and quotes that were copied along with it. */
const TEXT_MARKS = /^(?:=(?=["“”]))?['"`‘’“”]+|['"‘’“”]+$/g;
const THOUSANDS = /^[1-9]\d{0,2}([,.'’])\d{3}(?:\1\d{3})*(?=(?:[.,]0*)?$)/;
const WHOLE_NUMBER = /^\+?(\d+)(?:[.,]0*)?$/;
/** `12e34` has neither a point nor a sign, and is an ordinary hex id. */
const SCIENTIFIC = /^(\d+)(?:[.,](\d+)e\+?|e\+)(\d{1,2})$/;

/** An id without its damage. `00123`, `１２３`, `123.0` and `="123"` all give `123`. */
export function memberKey(id: string): string {
  if (ALREADY_A_KEY.test(id)) return id;
  if (DIGITS.test(id)) return withoutLeadingZeros(id);
  const text = id
    .normalize("NFKC")
    .replace(INVISIBLE, "")
    .replace(DASHES, "-")
    .replace(TEXT_MARKS, "")
    .toLowerCase();
  const digits = digitsOf(text);
  return digits === undefined ? text || id : withoutLeadingZeros(digits);
}

/** The key after a spreadsheet has dropped the last digits of a long number. Any other key stays as it is. */
export function roundedKey(key: string): string {
  if (key.length <= SPREADSHEET_DIGITS || !DIGITS.test(key)) return key;
  return key.slice(0, SPREADSHEET_DIGITS).padEnd(key.length, "0");
}

/** Equal for any two ids that look alike. Long numbers may share it without looking alike. */
export const familyOf = (id: string): string => roundedKey(memberKey(id));

/** Whether one id could be the other after damage. It is also true of equal ids. */
export function looksAlike(one: string, other: string): boolean {
  const a = memberKey(one);
  const b = memberKey(other);
  return a === b || roundedKey(a) === b || a === roundedKey(b);
}

/** Ids in memory, among which the look-alikes of an id are found without comparing it with each one. */
export class IdSet {
  readonly #byKey = new Map<string, string[]>();
  readonly #byRoundedKey = new Map<string, string[]>();

  add(id: string): void {
    const key = memberKey(id);
    const rounded = roundedKey(key);
    if (this.#byKey.get(key)?.includes(id)) return;
    if (!this.#byKey.get(key)?.push(id)) this.#byKey.set(key, [id]);
    if (rounded !== key && !this.#byRoundedKey.get(rounded)?.push(id)) this.#byRoundedKey.set(rounded, [id]);
  }

  /** Leaves out the id itself. */
  lookAlikesOf(id: string): string[] {
    const key = memberKey(id);
    const rounded = roundedKey(key);
    const byRounding = rounded === key ? this.#byRoundedKey.get(key) : this.#byKey.get(rounded);
    return [...(this.#byKey.get(key) ?? []), ...(byRounding ?? [])].filter((other) => other !== id);
  }
}

function withoutLeadingZeros(digits: string): string {
  let start = 0;
  while (digits[start] === "0" && start < digits.length - 1) start++;
  return digits.slice(start);
}

/** The digits of a whole number, however a spreadsheet has formatted it. */
function digitsOf(text: string): string | undefined {
  const [, whole, fraction = "", exponent] = SCIENTIFIC.exec(text) ?? [];
  if (exponent === undefined)
    return WHOLE_NUMBER.exec(text.replace(THOUSANDS, (grouped) => grouped.replace(/\D/g, "")))?.[1];
  const significant = fraction.replace(/0+$/, "");
  return significant.length > Number(exponent)
    ? undefined
    : whole + significant.padEnd(Number(exponent), "0");
}
