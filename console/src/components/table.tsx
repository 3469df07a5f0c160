import type { ReactNode } from "react";

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** `number` is aligned to the right, and `text` may wrap. */
  kind?: "number" | "text";
}

export interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  columns: readonly Column<Row>[];
}

export function Table<Row>({ label, rows, keyOf, columns }: TableProps<Row>): ReactNode {
  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} scope="col" className={kind}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** Lets a wide table scroll sideways on a phone. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can scroll only what it can focus
    <section className="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}
