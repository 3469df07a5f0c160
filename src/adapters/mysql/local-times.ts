import { FixedOffsetZone, IANAZone } from "luxon";
import { fail, ok, type Result } from "../../support/result.ts";
import { DAY_MS } from "../../support/units.ts";
import { PASSING_FUNCTION, typesOfName } from "./column-types.ts";
import { NOT_CODE } from "./parameters.ts";
import { NAME, type TableColumn } from "./table-columns.ts";

/*
 * Many servers know no time zone by name, so a session works at one fixed offset. In a zone with summer time, `date()` of
 * a TIMESTAMP from the other season would then be an hour off. So where a query asks for such a column's place in the
 * calendar, the column is first moved to the offset of its own time.
 */

const CALENDAR_FUNCTION =
  /^(?:date|time|year|quarter|month|week|day|hour|dayof\w+|weekday|weekofyear|yearweek|monthname|dayname|last_day|to_days|datediff|date_format|extract)$/i;
/** These read their own arguments as the text that the session would print. */
const TEXT_FUNCTION =
  /^(?:convert|left|right|mid|substr|substring|substring_index|concat|concat_ws|replace|regexp_\w+|instr|locate|position|str_to_date|time_format|time_to_sec|to_seconds|to_char)$/i;
/** These need the moment itself. */
const MOMENT_FUNCTION = /^(?:convert_tz|unix_timestamp)$/i;
/** The empty name stands for plain brackets. */
const PASSES_VALUE_ON = new RegExp(`^(?:|${PASSING_FUNCTION})$`, "i");
const PIECE = new RegExp(
  String.raw`${NOT_CODE}|(?<name>(?:${NAME}\.)*${NAME})(?<call>\s*\()?|(?<bracket>[()])`,
  "gu",
);
/** The period, the due date, a literal or today. */
const DATE = String.raw`(?:\$[12]|(?:date\s*)?'\d[^']*'|curdate(?:\(\))?|current_date)`;
/** Functions around a date give a date, except those that give a moment. */
const CALLS = String.raw`(?:(?!convert_tz|from_unixtime)(?:\w+\s*)?\(\s*)*`;
const COMPARISON = "(?:[<>]=?|=)";
const CAST = String.raw`as\s+(?:date|time|char(?:\s*\(\d+\))?)\s*\)`;
const MATCH = String.raw`(?:not\s+)?(?:like|rlike|regexp)\b`;
const BEFORE_DATE = new RegExp(
  String.raw`^\s*(?:(?:${COMPARISON}|(?:not\s+)?between)\s*${CALLS}${DATE}|${CAST}|${MATCH})`,
  "i",
);
const AFTER_DATE = new RegExp(
  String.raw`${DATE}(?:\s*[-+]\s*interval\s+\S+\s+\w+)?\s*${COMPARISON}\s*$`,
  "i",
);
/** A TIMESTAMP ends in 2038. */
const LAST_SECOND = 2 ** 31 - 1;
/** No zone changes its offset twice in this time. */
const STEP_SECONDS = (14 * DAY_MS) / 1000;

/**
 * The query, with each TIMESTAMP column in the zone's local time where it is used as a date. The patterns here only
 * propose places. `parses` asks the server, which knows where a word is a value, and not a keyword or a new alias.
 */
export async function withLocalTimes(
  query: string,
  columns: readonly TableColumn[],
  zone: string,
  parses: (query: string) => Promise<boolean>,
): Promise<Result<string>> {
  const typesOf = typesOfName(query, columns);
  const uses = calendarUses(query).filter(({ name }) => typesOf(name).has("timestamp"));
  const offsetOf = uses.length > 0 ? offsetExpression(zone) : undefined;
  if (!offsetOf) return ok(query);
  let local = query;
  for (const { name, index } of uses.toReversed()) {
    const moved = `convert_tz(${name}, @@time_zone, ${offsetOf(name)})`;
    const next = local.slice(0, index) + moved + local.slice(index + name.length);
    if (!(await parses(next))) continue;
    if (typesOf(name).size > 1) {
      return fail(
        `${name} may be a timestamp or a column of another type, so its day is not certain; write its table's name before it, and use it as a date before any subquery passes it on`,
      );
    }
    local = next;
  }
  return ok(local);
}

/** The names that are inside a function of the calendar or of text, or that are compared with a date. */
function calendarUses(query: string): { name: string; index: number }[] {
  const uses: { name: string; index: number }[] = [];
  const calls: string[] = [];
  for (const { groups: { name, call, bracket } = {}, index } of query.matchAll(PIECE)) {
    if (bracket === ")") calls.pop();
    else if (call || bracket) calls.push(name ?? "");
    else if (name && !calls.some((each) => MOMENT_FUNCTION.test(each))) {
      const isCompared =
        BEFORE_DATE.test(query.slice(index + name.length)) || AFTER_DATE.test(query.slice(0, index));
      const isRead =
        calls.some((each) => CALENDAR_FUNCTION.test(each)) ||
        TEXT_FUNCTION.test(calls.findLast((each) => !PASSES_VALUE_ON.test(each)) ?? "");
      if (isCompared || isRead) uses.push({ name, index });
    }
  }
  return uses;
}

/** Makes SQL that gives the zone's offset at a column's time. Undefined if the zone has only ever had one. */
function offsetExpression(zoneName: string): ((column: string) => string) | undefined {
  const zone = IANAZone.create(zoneName);
  const offsetAt = (second: number): number => zone.offset(second * 1000);
  const changes: number[] = [];
  for (let start = 0; start < LAST_SECOND; start += STEP_SECONDS) {
    const offset = offsetAt(start);
    let [before, after] = [start, start + STEP_SECONDS];
    if (offsetAt(after) === offset) continue;
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (offsetAt(middle) === offset) before = middle;
      else after = middle;
    }
    changes.push(after);
  }
  if (changes.length === 0) return undefined;
  const offsets = [0, ...changes].map(
    (second) => `'${FixedOffsetZone.instance(Math.round(offsetAt(second))).formatOffset(0, "short")}'`,
  );
  return (column) => `elt(interval(unix_timestamp(${column}), ${changes.join()}) + 1, ${offsets.join()})`;
}
