import { stringify } from "csv-stringify/sync";

/**
 * CSV in the form that Excel opens properly: the start of a file, or with `rows` some of its lines.
 * Text that a spreadsheet would run as a formula gets a leading apostrophe.
 */
export function csvText(columns: readonly string[], rows?: readonly object[]): string {
  // Pass rows as lists. Column names come from users, and the library would read `a.b` as a path into the row.
  const cells = rows?.map((row) =>
    columns.map((column) => (Object.hasOwn(row, column) ? Reflect.get(row, column) : undefined)),
  );
  const text = stringify(cells ?? [columns], {
    record_delimiter: "windows",
    // Where Excel splits at semicolons or tabs, an unquoted one would start a cell that was not escaped.
    quoted_match: /[\r\n;\t]/,
    escape_formulas: true,
    cast: { boolean: String, date: (date) => date.toISOString() },
  });
  return rows ? text : `\uFEFF${text}`;
}
