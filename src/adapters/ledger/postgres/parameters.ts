/** ASCII's unit separator. Ids, JSON and storable text never hold a control character. */
const SEPARATOR = "\x1f";

type Cell = string | number | null | undefined;

/** Collects a statement's parameters while its text is written. Each method returns the SQL that stands for one. */
export class Parameters {
  readonly values: unknown[] = [];

  value(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  /**
   * An array, where "" is null. It travels as one joined string, which
   * takes a fraction of the time that quoting each element does. Most lists hold a single value,
   * which travels once; if that is null the array is empty, since `unnest` fills a short one up with nulls.
   */
  list(type: string, cells: readonly Cell[]): string {
    const first = cells[0] ?? "";
    if (cells.every((cell) => (cell ?? "") === first)) {
      return first === ""
        ? `'{}'::${type}[]`
        : `array_fill(${this.value(first)}::${type}, array[${cells.length}])`;
    }
    if (cells.some((cell) => typeof cell === "string" && cell.includes(SEPARATOR))) {
      throw new Error("A value for the ledger holds a control character.");
    }
    return `string_to_array(${this.value(cells.join(SEPARATOR))}, chr(31), '')::${type}[]`;
  }

  column<Row>(type: string, rows: readonly Row[], pick: (row: Row) => Cell): string {
    return this.list(type, rows.map(pick));
  }
}
