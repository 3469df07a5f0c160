import type { AudienceRow } from "../../../../domain/members/audience.ts";
import { MAX_ROW_LENGTH, ROW_TOO_LONG } from "../../../../domain/members/limits.ts";
import type { MemberTable } from "../formats/member-table.ts";
import { type Attributes, damaged, WorkbookError, type XmlHandler } from "./archive.ts";
import { CellText } from "./cell-text.ts";
import { isoDateText, numberText, PLAIN } from "./numbers.ts";
import type { SharedStrings } from "./shared-strings.ts";
import { isTrue, type Workbook } from "./workbook.ts";

/** Excel's last column, XFD. */
const MAX_COLUMNS = 16_384;

const HIDDEN = "the row is hidden or filtered out; show it to include it, or delete it";
const UNCALCULATED = "a formula has no saved result; open the workbook in a spreadsheet and save it again";
const DATE_AS_ID = "member_id was turned into a date by a spreadsheet; export it again as text";

/** Collects a sheet's rows from its XML, and gives each to a MemberTable. */
export class SheetReader implements XmlHandler {
  readonly #table: MemberTable;
  readonly #workbook: Workbook;
  readonly #strings: SharedStrings;
  readonly #text = new CellText();
  #rows: AudienceRow[] = [];
  #firstRowLine = Number.POSITIVE_INFINITY;
  #lastRowLine = 0;

  #line = 0;
  #cells: string[] = [];
  #length = 0;
  #problem: string | undefined;

  #column = -1;
  #cell: ReturnType<Attributes> = {};
  #hasFormula = false;

  constructor(table: MemberTable, workbook: Workbook, strings: SharedStrings) {
    this.#table = table;
    this.#workbook = workbook;
    this.#strings = strings;
  }

  /** The rows completed since the last call. */
  take(): AudienceRow[] {
    const rows = this.#rows;
    this.#rows = [];
    return rows;
  }

  open(tag: string, attributes: Attributes): void {
    if (tag === "c") {
      this.#cell = attributes();
      this.#column = this.#cell.r ? columnOf(this.#cell.r) : this.#column + 1;
      this.#hasFormula = false;
    } else if (tag === "row") {
      const { r, hidden } = attributes();
      this.#line = Number(r) || this.#line + 1;
      this.#cells = [];
      this.#column = -1;
      this.#length = 0;
      this.#problem = isTrue(hidden) ? HIDDEN : undefined;
    } else if (tag === "f") this.#hasFormula = true;
    else if (tag === "mergeCell") this.#checkMerge(attributes().ref ?? "");
    else this.#text.open(tag);
  }

  text(text: string): void {
    this.#text.text(text);
  }

  close(tag: string): void {
    if (tag === "c") this.#endCell();
    else if (tag === "row") this.#endRow();
    else this.#text.close(tag);
  }

  #endCell(): void {
    const raw = this.#text.take();
    // In a CSV file, extra cells mean a stray separator. In a sheet, cells to the right of the header are notes.
    if (this.#column >= (this.#table.fields?.length ?? MAX_COLUMNS)) return;
    if (raw === "") {
      if (this.#hasFormula && this.#cell.t !== "str") this.#problem ??= UNCALCULATED;
      return;
    }
    if (this.#column < 0) throw damaged("a cell lies outside the sheet");
    const value = this.#valueOf(raw);
    this.#length += value.length;
    if (this.#length > MAX_ROW_LENGTH) throw new WorkbookError(`row ${this.#line}: ${ROW_TOO_LONG}`);
    while (this.#cells.length < this.#column) this.#cells.push("");
    this.#cells[this.#column] = value;
  }

  #valueOf(raw: string): string {
    const { t: type = "n", s } = this.#cell;
    if (type === "s") return this.#strings(Number(raw));
    if (type === "b") return isTrue(raw) ? "TRUE" : "FALSE";
    if (type === "d") {
      this.#refuseDateAsId();
      return isoDateText(raw);
    }
    if (type !== "n" || !Number.isFinite(Number(raw))) return raw;
    const style = this.#workbook.styles[Number(s ?? 0)] ?? PLAIN;
    if (style.kind === "date") this.#refuseDateAsId();
    return numberText(Number(raw), style, this.#workbook.from1904);
  }

  #refuseDateAsId(): void {
    if (this.#table.fields?.[this.#column] === "member_id") this.#problem ??= DATE_AS_ID;
  }

  #endRow(): void {
    const cells = this.#cells;
    const width = this.#table.fields?.length ?? 0;
    if (cells.length === 0 && this.#problem !== UNCALCULATED) return;
    while (cells.length < width) cells.push("");
    const row = this.#table.read(this.#line, cells);
    const problem = row || (width > 0 && this.#problem === UNCALCULATED) ? this.#problem : undefined;
    if (problem) this.#rows.push(this.#table.reject(this.#line, cells, problem));
    else if (row) this.#rows.push(row);
    else return;
    this.#firstRowLine = Math.min(this.#firstRowLine, this.#line);
    this.#lastRowLine = this.#line;
  }

  /** Only the top row of a merged range has its value; the members below would lose it with no warning. */
  #checkMerge(range: string): void {
    const [, top, bottom] = /^[A-Z]+(\d+):[A-Z]+(\d+)$/.exec(range) ?? [];
    const spansMembers =
      Math.max(Number(top), this.#firstRowLine) < Math.min(Number(bottom), this.#lastRowLine);
    if (spansMembers && this.#table.fields?.[columnOf(range)]) {
      throw new WorkbookError(
        `the cells ${range} are merged across members; unmerge them and fill in each row`,
      );
    }
  }
}

/** From 0: `C7` is in column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) > 64; index++) {
    column = column * 26 + (reference.charCodeAt(index) & 31);
  }
  return column - 1;
}
