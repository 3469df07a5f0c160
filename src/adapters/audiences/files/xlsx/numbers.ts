import { format, getFormatFromId, getFormatInfo, isValidFormat, type Token, tokenize } from "numfmt";

/** What a cell's number format says about the meaning of its number. */
export type NumberStyle =
  { kind: "plain" | "date" | "time" | "duration" | "percent" } | { kind: "digits"; pattern: string };

/** A part of a format code, between semicolons. */
interface Section {
  condition: string;
  tokens: Token[];
}

export const PLAIN: NumberStyle = { kind: "plain" };

/** numfmt takes these built-in formats for times, as they are in China. In Japan they are dates. */
const JAPANESE_DATE_IDS = [34, 35];
/** Tokens that add no text to a number. */
const NOT_SHOWN = new Set(["COLOR", "CONDITION", "DBNUM", "FILL", "LOCALE", "NATNUM", "SKIP"]);
/** Tokens of an amount, such as `#,##0.00`. An amount is read as its plain number. */
const AMOUNT_TOKENS = new Set(["COMMA", "EXP", "GROUP", "HASH", "POINT", "QMARK", "SCALE"]);
/** A spreadsheet keeps 15 digits of a number and turns the rest into zeros. */
const EXACT_DIGITS = 15;
/** The day number of 10000-01-01. */
const END_OF_CALENDAR = 2_958_466;
const DAYS_FROM_1900_TO_1904 = 1462;

/** `custom` is the format's code, which a workbook leaves out for a built-in format. */
export function numberStyle(id: number, custom: string | undefined): NumberStyle {
  if (custom === undefined && JAPANESE_DATE_IDS.includes(id)) return { kind: "date" };
  const sections = sectionsOf(tokenize(custom?.replaceAll("G/標準", "General") ?? getFormatFromId(id)));
  const kinds = sections.map(kindOf);
  const kind = (["date", "duration", "time", "percent"] as const).find((each) => kinds.includes(each));
  if (kind) return { kind };
  const pattern = sections.map(digitPattern).join(";");
  return pattern === "0" ? PLAIN : { kind: "digits", pattern };
}

/** Only the first section applies, unless it has a condition, as in the postcode format `[<=999]000;000-0000`. */
function sectionsOf(tokens: Token[]): Section[] {
  const end = tokens.findIndex(({ type }) => type === "BREAK");
  const own = end < 0 ? tokens : tokens.slice(0, end);
  const condition = own.find(({ type }) => type === "CONDITION")?.raw ?? "";
  const section = { condition, tokens: own.filter(({ type }) => !NOT_SHOWN.has(type)) };
  return condition ? [section, ...sectionsOf(tokens.slice(own.length + 1))] : [section];
}

function kindOf({ tokens }: Section): NumberStyle["kind"] {
  const has = (wanted: string): boolean => tokens.some(({ type }) => type === wanted);
  if (has("DURATION")) return "duration";
  if (!has("DATETIME")) return has("PERCENT") ? "percent" : "plain";
  const code = tokens.map(({ raw }) => raw).join("");
  return isValidFormat(code) && getFormatInfo(code).type === "time" ? "time" : "date";
}

/** `00000` or `"M"0000` shows 123 as the id that the user knows, and a CSV of the sheet would too. */
function digitPattern({ condition, tokens }: Section): string {
  const types = tokens.map(({ type }) => type);
  if (!types.includes("ZERO") || types.some((type) => AMOUNT_TOKENS.has(type))) return `${condition}0`;
  // In quotes, so that `000/000` is not taken for a fraction.
  const quoted = tokens.map(({ type, raw }) => (type === "ZERO" ? raw : `"${raw.replace(/^\\|"/g, "")}"`));
  return condition + quoted.join("");
}

export function numberText(value: number, style: NumberStyle, from1904: boolean): string {
  // In this notation the checks on ids and phones see that digits were lost.
  if (Math.abs(value) >= 10 ** EXACT_DIGITS) return value.toExponential().toUpperCase();
  if (style.kind === "percent") return `${decimal(value * 100)}%`;
  if (style.kind === "plain" || value < 0) return decimal(value);
  if (style.kind === "digits") return Number.isInteger(value) ? format(style.pattern, value) : decimal(value);
  if (value >= END_OF_CALENDAR) return decimal(value);
  if (style.kind === "duration") return format("[hh]:mm:ss", value);
  // Day 0 is what a formula gives for an empty cell.
  if (style.kind === "time" || value < 1) return format("hh:mm:ss", value);
  return withoutMidnight(format("yyyy-mm-dd hh:mm:ss", value + (from1904 ? DAYS_FROM_1900_TO_1904 : 0)));
}

/** A date that is stored as ISO 8601 text reads like one stored as a number. A time with an offset keeps it. */
export function isoDateText(iso: string): string {
  const [, day, time, utc] = /^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?(Z)?$/.exec(iso) ?? [];
  return !day || (utc && time !== "00:00:00") ? iso : withoutMidnight(`${day} ${time}`);
}

const withoutMidnight = (dateTime: string): string => dateTime.replace(" 00:00:00", "");

function decimal(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(EXACT_DIGITS)));
}
