import { DAY_MS } from "../../../../support/units.ts";

/** What a cell's number format says about the meaning of its number. */
export type NumberStyle =
  | { kind: "plain" | "date" | "time" | "percent" }
  | { kind: "digits"; mask: string[] }
  | { kind: "choice"; choose(value: number): NumberStyle };

export const PLAIN: NumberStyle = { kind: "plain" };

/** Formats that a file names only by number. Those from 27 up, but for 45 to 47, are East Asian. */
const BUILT_IN_DATES = [
  14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58,
];
const BUILT_IN_TIMES = [18, 19, 20, 21, 32, 33, 45, 46, 47];
const BUILT_IN_PERCENTS = [9, 10];
const TOKEN = /"[^"]*"|\[[^\]]*\]|[\\_*].|general|g\/標準|e[+-]|./gi;
const CONDITION = /^\[([<=>]{1,2})(-?\d+(?:\.\d+)?)\]$/;
/** A spreadsheet keeps 15 digits of a number and turns the rest into zeros. */
const EXACT_DIGITS = 15;
const MAX_SERIAL = 2_958_465;

export function numberStyle(id: number, code: string | undefined): NumberStyle {
  if (code === undefined) {
    if (BUILT_IN_DATES.includes(id)) return { kind: "date" };
    if (BUILT_IN_TIMES.includes(id)) return { kind: "time" };
    return BUILT_IN_PERCENTS.includes(id) ? { kind: "percent" } : PLAIN;
  }
  return styleOfSections(code.match(TOKEN) ?? []);
}

/** The first section applies, unless it has a condition, as in the postcode format `[<=999]000;000-0000`. */
function styleOfSections(tokens: string[]): NumberStyle {
  const end = tokens.includes(";") ? tokens.indexOf(";") : tokens.length;
  const first = tokens.slice(0, end);
  const style = styleOfSection(first);
  const [, operator, bound] = first.map((token) => CONDITION.exec(token)).find(Boolean) ?? [];
  if (!operator) return style;
  const otherwise = styleOfSections(tokens.slice(end + 1));
  const relation = (value: number): string => "<=>".charAt(1 + Math.sign(value - Number(bound)));
  return { kind: "choice", choose: (value) => (operator.includes(relation(value)) ? style : otherwise) };
}

function styleOfSection(tokens: string[]): NumberStyle {
  const has = (pattern: RegExp): boolean => tokens.some((token) => pattern.test(token));
  if (has(/^[ydeg]$/i)) return { kind: "date" };
  if (has(/^(?:[hs]|\[[hms]+\])$/i)) return { kind: "time" };
  if (has(/^m$/i)) return { kind: "date" };
  if (has(/^%$/)) return { kind: "percent" };
  const mask = tokens.filter((token) => !/^[[_*]/.test(token));
  // `00000` or `"M"0000` shows 123 as the id that the user knows, and a CSV of the sheet would too.
  return has(/^0$/) && !has(/^(?:[#?.,]|e[+-])$/i) ? { kind: "digits", mask } : PLAIN;
}

export function numberText(value: number, style: NumberStyle, from1904: boolean): string {
  if (style.kind === "choice") return numberText(value, style.choose(value), from1904);
  // In this notation the checks on ids and phones see that digits were lost.
  if (Math.abs(value) >= 10 ** EXACT_DIGITS) return value.toExponential().toUpperCase();
  if (style.kind === "percent") return `${decimal(value * 100)}%`;
  if (style.kind === "plain" || value < 0) return decimal(value);
  if (style.kind === "digits") return Number.isInteger(value) ? masked(value, style.mask) : decimal(value);
  if (value > MAX_SERIAL) return decimal(value);

  // Excel counts a 29 February 1900 that never was.
  const epoch = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, value < 61 ? 31 : 30);
  const iso = new Date(epoch + Math.round((value * DAY_MS) / 1000) * 1000).toISOString();
  const [day, time] = [iso.slice(0, 10), iso.slice(11, 19)];
  // Day 0 is what a formula gives for an empty cell.
  if (style.kind === "time" || value < 1) return time;
  return time === "00:00:00" ? day : `${day} ${time}`;
}

function decimal(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(EXACT_DIGITS)));
}

function masked(value: number, mask: string[]): string {
  let places = mask.filter((token) => token === "0").length;
  const digits = [...String(value).padStart(places, "0")];
  return mask
    .map((token) =>
      token === "0" ? digits.splice(0, digits.length - --places).join("") : token.replace(/^\\|"/g, ""),
    )
    .join("");
}
