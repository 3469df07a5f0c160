import { bareName, fieldNamer } from "./field-names.ts";
import type { InvalidValue } from "./invalid-value.ts";
import { MAX_FIELDS, MAX_NESTING, MAX_ROW_LENGTH, ROW_TOO_LONG } from "./limits.ts";
import { addressesOf, type Json, type Member } from "./member.ts";
import { DEFAULT_DATE_FIELDS, type ReadOptions } from "./options.ts";
import { cleanDate } from "./values/date.ts";
import { cleanEmail } from "./values/email.ts";
import { cleanId, ROUNDED } from "./values/id.ts";
import { phoneCleaner } from "./values/phone.ts";

export type Cleaned = { member: Member } | InvalidValue;

/** Checks the text of a field that has a meaning. Undefined means that it holds no value. */
type Rule = (text: string) => string | InvalidValue | undefined;

interface Column {
  index: number;
  field: string;
  rule: Rule | undefined;
}

/** What people and programs put where an address or date is unknown. */
const PLACEHOLDER = /^(?:[-ー−－—]|n\/?a|none|null|なし|不明|0000-00-00(?: 00:00:00)?)$/i;
const SPREADSHEET_ERROR = /^#(?:N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!|SPILL!|#{4,})$/;
/** Midnight is left out, because that is how many programs write a plain date. */
const EXACT_TIME = /^\d{4}-\d\d-\d\dT(?!00:00:00(?:\.0+)?[Z+-])\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const UNSTORABLE = /[\0\p{Cs}]/u;
const NOT_TEXT: InvalidValue = { problem: "must be text" };
const BROKEN_TEXT: InvalidValue = { problem: "holds a NUL or half of a Unicode character; remove it" };
const REMEMBERED_SHAPES = 256;

/**
 * Makes the function that turns a raw record (a JSON line, an event, a SQL row) into a member.
 * Records with the same content give members that stringify alike. Make it once and keep it.
 */
export function memberCleaner(options: ReadOptions): (record: unknown) => Cleaned {
  const cleanerFor = rowCleaners(options);
  const nameOf = fieldNamer(options.columns);
  const shapes = new Map<string, ReturnType<typeof cleanerFor>>();
  let last: { keys: string[]; clean: ReturnType<typeof cleanerFor> } | undefined;
  return (record) => {
    if (!isRecord(record)) return { problem: "expected an object with a member_id" };
    const keys = Object.keys(record);
    if (last?.keys.length === keys.length && last.keys.every((key, at) => key === keys[at]))
      return last.clean(Object.values(record));
    if (keys.length > MAX_FIELDS) return { problem: `there are more than ${MAX_FIELDS} fields` };
    const shape = JSON.stringify(keys);
    if (shape.length > MAX_ROW_LENGTH) return { problem: ROW_TOO_LONG };
    let clean = shapes.get(shape);
    if (!clean) {
      if (shapes.size >= REMEMBERED_SHAPES) shapes.clear();
      clean = cleanerFor(keys.map(nameOf));
      shapes.set(shape, clean);
    }
    last = { keys, clean };
    return clean(Object.values(record));
  };
}

/** Like `memberCleaner`, for rows that are lists of values. The field names are processed only once. */
export function rowCleaners(
  options: ReadOptions,
): (fields: readonly string[]) => (values: readonly unknown[]) => Cleaned {
  const dates = new Set((options.dateFields ?? DEFAULT_DATE_FIELDS).map(bareName));
  const dateRule = optional((text) => cleanDate(text, options));
  const rules = new Map<string, Rule>([
    ["member_id", cleanId],
    ["email", optional(cleanEmail)],
    ["phone", optional(phoneCleaner(options))],
    ["push_token", (text) => text],
    ["line_user_id", (text) => text],
  ]);
  if (options.timeField)
    rules.set(options.timeField, (text) => (EXACT_TIME.test(text) ? text : dateRule(text)));
  return (fields) => {
    const columns = fields
      .map((field, index) => ({
        index,
        field,
        rule: rules.get(field) ?? (dates.has(bareName(field)) ? dateRule : undefined),
      }))
      .filter(({ field }) => field !== "" && field !== "__proto__")
      .sort((a, b) => Number(a.field > b.field) - Number(a.field < b.field));
    return (values) => cleanRow(columns, values, options);
  };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function optional(rule: Rule): Rule {
  return (text) => {
    const result = rule(text);
    return typeof result !== "string" && PLACEHOLDER.test(text) ? undefined : result;
  };
}

function cleanRow(
  columns: readonly Column[],
  values: readonly unknown[],
  { addressAsId }: ReadOptions,
): Cleaned {
  const member: Record<string, Json> = {};
  let length = 0;
  let previous = "";
  for (const { index, field, rule } of columns) {
    const raw = values[index];
    if (raw === undefined || raw === null) continue;
    let value: Json | undefined;
    if (typeof raw === "string" || rule || raw instanceof Date) {
      const text = typeof raw === "string" ? raw : textOf(raw);
      if (typeof text !== "string") return refuse(field, text);
      length += text.length;
      if (length > MAX_ROW_LENGTH) return { problem: ROW_TOO_LONG };
      const result = cleanText(text.trim(), rule);
      if (typeof result === "object") return refuse(field, result);
      value = result;
    } else {
      const invalid = checkJson(raw, 0);
      if (invalid) return refuse(field, invalid);
      value = sortedJson(raw);
      length += typeof value === "object" ? JSON.stringify(value).length : 1;
      if (length > MAX_ROW_LENGTH) return { problem: ROW_TOO_LONG };
    }
    if (value === undefined) continue;
    if (field === previous && member[field] !== value) {
      return refuse(field, { problem: "is given twice, with different values; keep one" });
    }
    member[field] = value;
    previous = field;
  }
  if (member.member_id === undefined) {
    const [address] = addressAsId ? addressesOf(member as Member) : [];
    if (address === undefined)
      return { problem: `member_id ${addressAsId ? "or an address " : ""}is missing; fill it in` };
    member.member_id = address;
  }
  return { member: member as Member };
}

function refuse(field: string, { problem }: InvalidValue): InvalidValue {
  // A field's name is also user data and may be an address, so a suspicious name is not shown.
  return { problem: `${/@|\d{4}|.{65}/.test(field) ? "a field" : field} ${problem}` };
}

function cleanText(text: string, rule: Rule | undefined): string | InvalidValue | undefined {
  if (text === "") return undefined;
  if (UNSTORABLE.test(text)) return BROKEN_TEXT;
  if (text.startsWith("#") && SPREADSHEET_ERROR.test(text)) {
    return { problem: `holds the spreadsheet error ${text.slice(0, 8)}; correct the cell` };
  }
  return rule ? rule(text) : text;
}

function textOf(value: unknown): string | InvalidValue {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? ROUNDED : NOT_TEXT;
  return (value instanceof Date && value.toJSON()) || NOT_TEXT;
}

function checkJson(value: unknown, depth: number): InvalidValue | undefined {
  if (typeof value === "string") return UNSTORABLE.test(value) ? BROKEN_TEXT : undefined;
  if (typeof value === "number") return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? undefined : ROUNDED;
  if (typeof value !== "object" || value === null) return undefined;
  if (depth >= MAX_NESTING) return { problem: `is nested more than ${MAX_NESTING} levels deep` };
  if (ArrayBuffer.isView(value)) return NOT_TEXT;
  for (const [key, item] of Object.entries(value)) {
    const invalid = checkJson(key, depth) ?? checkJson(item, depth + 1);
    if (invalid) return invalid;
  }
  return undefined;
}

function sortedJson(value: unknown): Json {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Date) return value.toJSON();
  if (Array.isArray(value)) return value.map(sortedJson);
  if (!isRecord(value)) return (value ?? null) as Json;
  const keys = Object.keys(value).filter((key) => key !== "__proto__" && (value[key] ?? "") !== "");
  return Object.fromEntries(keys.sort().map((key) => [key, sortedJson(value[key])]));
}
