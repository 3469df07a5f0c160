import { FixedOffsetZone, Info } from "luxon";
import type { WallTime } from "./dates.ts";
import { RenderError } from "./render-error.ts";

// liquidjs's strftime works through the machine's own zone: on a server in New York, it prints 02:30 in
// Tokyo as 01:30 on the day that New York's clocks go forward. Luxon does not take strftime formats.

type Part = (time: WallTime) => string;
type NumberField = [read: (fields: Date) => number, width: number, padding: string];

const hour12 = (fields: Date): number => fields.getUTCHours() % 12 || 12;

const NUMBERS: Record<string, NumberField> = {
  Y: [(fields) => fields.getUTCFullYear(), 4, "0"],
  y: [(fields) => fields.getUTCFullYear() % 100, 2, "0"],
  m: [(fields) => fields.getUTCMonth() + 1, 2, "0"],
  d: [(fields) => fields.getUTCDate(), 2, "0"],
  e: [(fields) => fields.getUTCDate(), 2, " "],
  H: [(fields) => fields.getUTCHours(), 2, "0"],
  k: [(fields) => fields.getUTCHours(), 2, " "],
  I: [hour12, 2, "0"],
  l: [hour12, 2, " "],
  M: [(fields) => fields.getUTCMinutes(), 2, "0"],
  S: [(fields) => fields.getUTCSeconds(), 2, "0"],
  L: [(fields) => fields.getUTCMilliseconds(), 3, "0"],
  u: [(fields) => fields.getUTCDay() || 7, 1, "0"],
  w: [(fields) => fields.getUTCDay(), 1, "0"],
};
const SHORTHANDS: Record<string, string> = { F: "%Y-%m-%d", T: "%H:%M:%S", R: "%H:%M", D: "%m/%d/%y" };
const PADDINGS: Record<string, string> = { "-": "", _: " ", "0": "0" };

/** Compiles a format such as "%Y年%-m月%-d日". `locale` is the language of month and day names. */
export function strftime(format: string, locale: string): Part {
  // Splitting on a group leaves the directives at the odd places.
  const parts = format
    .split(/(%[-_0^:]?.?)/)
    .map((piece, place): Part => (place % 2 ? directive(piece, locale) : () => piece));
  return (time) => parts.reduce((text, part) => text + part(time), "");
}

function directive(source: string, locale: string): Part {
  const letter = source.slice(1).slice(-1);
  const flag = source.slice(1, -1);
  const number = NUMBERS[letter];
  if (number) {
    const [read, width, padding] = number;
    return ({ fields }) => String(read(fields)).padStart(width, PADDINGS[flag] ?? padding);
  }
  const shorthand = SHORTHANDS[letter];
  if (shorthand) return strftime(shorthand, locale);
  const oneOf = (names: string[], place: (fields: Date) => number): Part => {
    const cased = flag === "^" ? names.map((name) => name.toUpperCase()) : names;
    return ({ fields }) => cased[place(fields)] ?? "";
  };
  const length = letter === letter.toUpperCase() ? "long" : "short";
  switch (letter) {
    case "A":
    case "a":
      return oneOf(Info.weekdaysFormat(length, { locale }), (fields) => (fields.getUTCDay() + 6) % 7);
    case "B":
    case "b":
      return oneOf(Info.monthsFormat(length, { locale }), (fields) => fields.getUTCMonth());
    case "p":
    case "P": {
      const names = Info.meridiems({ locale }).map((name) => (letter === "P" ? name.toLowerCase() : name));
      return oneOf(names, (fields) => (fields.getUTCHours() < 12 ? 0 : 1));
    }
    case "z":
      return (time) => FixedOffsetZone.instance(time.offset()).formatOffset(0, flag ? "short" : "techie");
    case "s":
      return (time) => String(Math.floor(time.fields.getTime() / 1000) - time.offset() * 60);
    case "%":
      return () => "%";
    default:
      throw new RenderError("the date format has an unknown % directive; try one such as %Y-%m-%d %H:%M");
  }
}
