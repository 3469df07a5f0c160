import { NAME, type TableColumn } from "./table-columns.ts";

const PATH = String.raw`(?:${NAME}\.)*${NAME}`;
/** A name and the word after it, as in `members m`. That word may also be a keyword. */
const TABLE_ALIAS = new RegExp(String.raw`(?<path>${PATH})(?=\s+(?:as\s+)?(?<alias>${NAME}))`, "giu");
/** The same at the end of a selected column, as in `seen as day,`. It may be the last value of a `case`. */
const COLUMN_ALIAS = new RegExp(
  String.raw`(?<path>${PATH})(?=(?:\s+end)?\s+(?:as\s+)?(?<alias>${NAME})(?:\s*[,)]|\s+from\b|\s*(?:--|#|/\*)))`,
  "giu",
);
/** Functions that pass one of their values on, and so give a value of their first argument's type. */
export const PASSING_FUNCTION = "min|max|coalesce|ifnull|greatest|least";
const ALIASED_CALL = new RegExp(
  String.raw`(?:${PASSING_FUNCTION})\s*\(\s*(?<path>${PATH})[^()]*\)\s*(?:as\s+)?(?<alias>${NAME})`,
  "giu",
);

const partsOf = (path: string): string[] => path.replaceAll("`", "").toLowerCase().split(".");

/** Makes the function that gives the types which a column in the query may have. It follows aliases of tables and columns. */
export function typesOfName(query: string, columns: readonly TableColumn[]): (path: string) => Set<string> {
  const aliasesBy = (pattern: RegExp): { path: string; alias: string | undefined }[] =>
    [...query.matchAll(pattern)].map(({ groups: { path = "", alias = "" } = {} }) => ({
      path,
      alias: partsOf(alias)[0],
    }));
  const tableAliases = aliasesBy(TABLE_ALIAS);
  const columnAliases = [COLUMN_ALIAS, ALIASED_CALL].flatMap(aliasesBy);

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
