import { NAME, type TableColumn } from "./table-columns.ts";

const PATH = String.raw`(?:${NAME}\.)*${NAME}`;
/** A name and the word after it, as in `members m`. That word may also be a keyword. */
const TABLE_ALIAS = new RegExp(String.raw`(?<path>${PATH})(?=\s+(?:as\s+)?(?<alias>${NAME}))`, "giu");
/** Functions that pass one of their values on. */
export const PASSING_FUNCTION = "min|max|coalesce|ifnull|greatest|least";
const ALIAS = String.raw`(?:as\s+)?(?<alias>${NAME})`;
const INNER_BRACKETS = /\([^()]*\)/g;
const ARGUMENTS = `(?:[^()]|${INNER_BRACKETS.source})*`;
/** A name alone, or one to which an interval is added. */
const WHOLE_ARGUMENT = String.raw`\s*(?<path>${PATH})\s*(?=,|$|[-+]\s*interval\b)`;
const CASE_GOES_ON = String.raw`\s+(?:when|else|end)\b`;
const LAST_END = String.raw`\send\b(?!${CASE_GOES_ON})`;

/** Selected columns with an alias: the whole of each, and the names in its `values` whose value it may have. */
const ALIASED = [
  [String.raw`(?<values>${PATH})(?=\s+${ALIAS}(?:\s*[,)]|\s+from\b|\s*(?:--|#|/\*)))`, `(?<path>${PATH})`],
  [String.raw`(?:${PASSING_FUNCTION})\s*\((?<values>${ARGUMENTS})\)\s*${ALIAS}`, `(?:^|,)${WHOLE_ARGUMENT}`],
  [String.raw`\bif\s*\((?<values>${ARGUMENTS})\)\s*${ALIAS}`, `,${WHOLE_ARGUMENT}`],
  [
    String.raw`\bcase\b(?<values>(?:(?!${LAST_END})[^])*${LAST_END})\s+${ALIAS}`,
    String.raw`\b(?:then|else)\s+(?<path>${PATH})(?=${CASE_GOES_ON})`,
  ],
].map((patterns) => patterns.map((pattern) => new RegExp(pattern, "giu")) as [RegExp, RegExp]);

const partsOf = (path: string): string[] => path.replaceAll("`", "").toLowerCase().split(".");
const groupsOf = (text: string, pattern: RegExp): Record<string, string | undefined>[] =>
  [...text.matchAll(pattern)].map(({ groups = {} }) => groups);

/** Makes the function that gives the types which a column in the query may have. It follows aliases of tables and columns. */
export function typesOfName(query: string, columns: readonly TableColumn[]): (path: string) => Set<string> {
  const tableAliases = groupsOf(query, TABLE_ALIAS).map(({ path = "", alias = "" }) => ({
    path,
    alias: partsOf(alias)[0],
  }));
  const columnAliases = ALIASED.flatMap(([whole, value]) =>
    groupsOf(query, whole).flatMap(({ values = "", alias = "" }) =>
      groupsOf(values.replace(INNER_BRACKETS, "()"), value).map(({ path = "" }) => ({
        path,
        alias: partsOf(alias)[0],
      })),
    ),
  );

  function typesOf(path: string, followed: readonly string[]): string[] {
    const [name, qualifier] = partsOf(path).reverse();
    const tables = [
      qualifier,
      ...tableAliases.filter(({ alias }) => alias === qualifier).map(({ path }) => partsOf(path).at(-1)),
    ];
    const named = columns.filter((column) => column.name === name);
    const ofTable = named.filter(({ table }) => tables.includes(table));
    if (ofTable.length > 0) return ofTable.map(({ type }) => type);
    const sources = columnAliases.filter((each) => each.alias === name && !followed.includes(each.path));
    return [
      ...named.map(({ type }) => type),
      ...sources.flatMap((each) => typesOf(each.path, [...followed, each.path])),
    ];
  }
  return (path) => new Set(typesOf(path, []));
}
