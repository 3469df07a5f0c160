import { foldKey } from "../coupons/amount.ts";
import type { Member } from "../members/member.ts";

/** In a smaller audience, it may be chance that nobody has a listed value. */
const LARGE_AUDIENCE = 50;
/** A column with more different values than this holds no ranks, and may hold names. */
const MOST_SHOWN = 20;
const MAY_BE_PERSONAL = /@|\d{4}|\d-\d|.{31}/su;

/** Watches a field that chooses the coupon's worth, for an audience in which it chooses nothing. */
export class DecidingField {
  readonly #field: string;
  readonly #listed: readonly string[];
  readonly #keys: Set<string>;
  readonly #found = new Map<string, number>();
  #rows = 0;
  #isPresent = false;
  #hasListedValue = false;
  /** Another field that holds one of the listed values. */
  #lookalike: string | undefined;

  constructor(field: string, listed: readonly string[]) {
    this.#field = field;
    this.#listed = [...new Set(listed)];
    this.#keys = new Set(listed.map(foldKey));
  }

  see(member: Member): void {
    if (this.#hasListedValue && this.#isPresent) return;
    const value = String(member[this.#field] ?? "");
    this.#rows++;
    this.#isPresent ||= value !== "";
    this.#hasListedValue ||= this.#keys.has(foldKey(value));
    if (this.#found.size <= MOST_SHOWN) this.#found.set(value, (this.#found.get(value) ?? 0) + 1);
    if (this.#isPresent || this.#rows > 20 * LARGE_AUDIENCE) return;
    this.#lookalike ??= Object.keys(member).find(
      (field) => field !== "member_id" && this.#keys.has(foldKey(String(member[field]))),
    );
  }

  /** Why the launch must stop, if it must. `columns` are those that the audience declares. */
  problem(columns: readonly string[]): string | undefined {
    const field = JSON.stringify(this.#field);
    const hasColumn = this.#isPresent || columns.includes(this.#field);
    const missing = `there is no ${field} column, which the coupon depends on`;
    const rename = "rename it, or map it in audiences.columns";
    if (!hasColumn && this.#lookalike)
      return `${missing}, but "${this.#lookalike}" holds its values; ${rename}`;
    if (this.#rows === 0 || this.#hasListedValue) return undefined;
    if (!hasColumn) {
      return (
        `${missing}. If it has another name, ${rename}. If these members really have no ${field}, ` +
        `add "" to the coupon's values, with the number that they should get`
      );
    }
    if (this.#rows < LARGE_AUDIENCE) return undefined;
    return (
      `in ${this.#rows} rows, ${field} is never ${this.#listed.map((value) => JSON.stringify(value)).join(" or ")}. ` +
      `${this.#describeFound()}. Correct the column, or add these members' values to the coupon's values, ` +
      "each with the number that they should get"
    );
  }

  /** Only values that several members share are shown, because the column may hold personal data by mistake. */
  #describeFound(): string {
    if (this.#found.size > MOST_SHOWN) return `It holds more than ${MOST_SHOWN} different values`;
    const shown = [...this.#found]
      .filter(([value, rows]) => rows > 1 && !MAY_BE_PERSONAL.test(value))
      .sort(([, a], [, b]) => b - a)
      .map(([value, rows]) => `${JSON.stringify(value)} (${rows} rows)`);
    if (shown.length < this.#found.size) shown.push("values that are not shown, as they may be personal");
    return `It holds ${shown.join(", ")}`;
  }
}
