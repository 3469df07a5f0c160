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
   * Adds an array parameter, in which "" means null. It is sent as one joined string, which is much faster
   * than quoting each element. In most lists all values are equal, so the value is sent once. If it is null,
   * the array is empty, because `unnest` pads a short array with nulls.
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
