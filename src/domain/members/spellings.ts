import { groupBy } from "../../support/collections.ts";

import { looksAlike, memberKey, roundedKey } from "./same-member.ts";

/*
 * How a ledger finds an id's look-alikes without an index entry for each grant.
 *
 * A shop's ids nearly always follow a few styles, such as "two zeros before a key of three characters". The ledger
 * notes only the styles. To find look-alikes, the key is written in each style and looked up as an ordinary id.
 * An id that follows no style is noted in full.
 */

/** A note in the ledger. These are stored, so their form and `memberKey` change only with a migration. */
export interface Spelling {
  /** `#` and a key's length; `=` and a key; or `~` and a rounded key. */
  heading: string;
  /** A style under `#`, and otherwise an id. */
  text: string;
}

export type ReadSpellings = (headings: readonly string[]) => Promise<Spelling[]>;

/** Says that some ids of this length are noted in full, under `=`. */
export const IRREGULAR = "irregular";
/** Says that some ids of this length are long numbers, and are noted under `~`. */
const LONG = "long";

const CASES: Record<string, (key: string) => string> = {
  plain: (key) => key,
  upper: (key) => key.toUpperCase(),
  capital: (key) => key.charAt(0).toUpperCase() + key.slice(1),
};
const CASE_STYLES = Object.keys(CASES);

/** Any style but a letter case is a row of leading zeros. */
const spell = (key: string, style: string): string => CASES[style]?.(key) ?? style + key;

function styleOf(id: string, key: string): string {
  if (id.length === key.length) return CASE_STYLES.find((style) => spell(key, style) === id) ?? IRREGULAR;
  const zeros = "0".repeat(Math.max(0, id.length - key.length));
  return zeros + key === id ? zeros : IRREGULAR;
}

export const isStyle = ({ heading }: Pick<Spelling, "heading">): boolean => heading.startsWith("#");

/** Whether the id's style is all that must be noted of it. */
export function followsStyle(id: string): boolean {
  const key = memberKey(id);
  return roundedKey(key) === key && styleOf(id, key) !== IRREGULAR;
}

/** The note of an id's style. Two ids that have the same one look alike only if it is `IRREGULAR`, or they are long numbers. */
export function styleNoteOf(id: string): Spelling {
  const key = memberKey(id);
  return { heading: `#${key.length}`, text: styleOf(id, key) };
}

/** What a ledger must note so that these ids can be found. */
export function spellingsOf(ids: Iterable<string>): Spelling[] {
  const styles = new Map<number, Set<string>>();
  const inFull: Spelling[] = [];
  for (const id of ids) {
    const key = memberKey(id);
    const rounded = roundedKey(key);
    const style = styleOf(id, key);
    const ofLength = styles.get(key.length) ?? new Set();
    styles.set(key.length, ofLength.add(style));
    if (style === IRREGULAR) inFull.push({ heading: `=${key}`, text: id });
    if (rounded === key) continue;
    ofLength.add(LONG);
    inFull.push({ heading: `~${rounded}`, text: id });
  }
  return [...styles]
    .flatMap(([length, texts]) => [...texts].map((text) => ({ heading: `#${length}`, text })))
    .concat(inFull);
}

/** What `possibleLookAlikes` reads first for the ids that have these keys. */
export const styleHeadingsOf = (keys: readonly string[]): string[] =>
  [...new Set(keys.map((key) => key.length))].map((length) => `#${length}`);

/**
 * The look-alikes that the ledger may hold, for each id that could have one. An id is listed with none if they would
 * be noted in full and none is so far. While a shop's ids keep to their styles, the result is empty.
 */
export async function possibleLookAlikes(
  read: ReadSpellings,
  ids: readonly string[],
): Promise<Map<string, string[]>> {
  const keys = ids.map(memberKey);
  const styles = groupBy(await read(styleHeadingsOf(keys)), ({ heading }) => Number(heading.slice(1)));
  const spelled = new Map<string, string[]>();
  const headings = new Map<string, string[]>();
  const add = (to: Map<string, string[]>, id: string, text: string): void => {
    if (!to.get(id)?.push(text)) to.set(id, [text]);
  };
  keys.forEach((key, at) => {
    const id = ids[at] as string;
    const rounded = roundedKey(key);
    for (const { text: style } of styles.get(key.length) ?? []) {
      if (style === LONG) {
        if (rounded === key) add(headings, id, `~${key}`);
        continue;
      }
      for (const each of rounded === key ? [key] : [key, rounded]) {
        if (style === IRREGULAR) add(headings, id, `=${each}`);
        else if (spell(each, style) !== id) add(spelled, id, spell(each, style));
      }
    }
  });

  const noted = headings.size > 0 ? await read([...new Set([...headings.values()].flat())]) : [];
  const byHeading = groupBy(noted, ({ heading }) => heading);
  const possible = new Map<string, string[]>();
  for (const id of new Set([...spelled.keys(), ...headings.keys()])) {
    const inFull = headings.get(id)?.flatMap((heading) => byHeading.get(heading) ?? []) ?? [];
    const others = new Set([...(spelled.get(id) ?? []), ...inFull.map(({ text }) => text)]);
    possible.set(
      id,
      [...others].filter((other) => other !== id && looksAlike(id, other)),
    );
  }
  return possible;
}
