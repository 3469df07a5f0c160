import type { BadRow } from "./audience.ts";
import { ADDRESS_FIELDS, type Member } from "./member.ts";

/** The problems of rows whose cells may be under the wrong headers, or past the last. */
export const SHIFTED = /^(the header has \d+ cells|a quote is out of place)/;

const SEPARATORS = /[,;\t|"{}[\]:\\]/;
/** A row that is one huge broken cell must not become a huge lookup. */
const MOST_GUESSES = 200;

/** A bad row is kept as it was written, so its id may be padded, a number, or marked as text by a spreadsheet. */
const bare = (value: unknown): string =>
  typeof value === "string" || typeof value === "number" ? String(value).replace(/^'/, "").trim() : "";

/** Whose row this is, as far as it can be read. Undefined if its id cannot be told from its other cells. */
export function ownerOf({ problem, fields }: BadRow, nameOf: (header: string) => string): Member | undefined {
  if (SHIFTED.test(problem)) return undefined;
  const named = new Map(Object.entries(fields).map(([header, value]) => [nameOf(header), bare(value)]));
  const id = bare(fields.member_id) || named.get("member_id");
  if (!id || /[\p{Cc}\p{Cs}]/u.test(id)) return undefined;
  const member: Member = { member_id: id };
  for (const field of ADDRESS_FIELDS) member[field] = named.get(field) || undefined;
  return member;
}

/** Each text that could be the id or address in a row with no clear owner. A stray quote joins cells, so those are split. */
export function guessesAt({ fields }: BadRow): string[] {
  const texts = Object.values(fields).map((value) =>
    typeof value === "object" ? JSON.stringify(value) : bare(value),
  );
  const guesses = new Set(texts.flatMap((text) => [text, ...text.split(SEPARATORS).map(bare)]));
  return [...guesses].filter((text) => text !== "" && !/[\p{Cc}\p{Cs}]/u.test(text)).slice(0, MOST_GUESSES);
}
