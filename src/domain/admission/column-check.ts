import type { Snapshot } from "../campaigns/snapshot.ts";
import { offersOf, stepsOf } from "../campaigns/variants.ts";
import { foldKey } from "../coupons/amount.ts";
import type { Member } from "../members/member.ts";

interface Deciding {
  field: string;
  values: Set<string>;
  /** Another field that holds one of those values. */
  lookalike?: string | undefined;
}

/**
 * Detects a column that the whole audience lacks. No single row is invalid then, but every member would get
 * the wrong coupon or no message, and could not be admitted again.
 */
export class ColumnCheck {
  #undecided: Deciding[];
  /** The campaign's address fields, until one of them has been seen. */
  #unseenAddresses: string[];
  #sawMembers = false;

  constructor(snapshot: Snapshot) {
    this.#undecided = offersOf(snapshot)
      .flatMap(({ coupon }) => [coupon?.amount, coupon?.percent])
      .filter((rule) => typeof rule === "object")
      .map(({ by, values }) => ({ field: by, values: new Set(Object.keys(values).map(foldKey)) }));
    const addresses = new Set(stepsOf(snapshot).map(({ address }) => address));
    this.#unseenAddresses = addresses.has(null) ? [] : [...addresses].filter((field) => field !== null);
  }

  see(member: Member): void {
    this.#sawMembers = true;
    if (this.#undecided.length === 0 && this.#unseenAddresses.length === 0) return;
    this.#sawFields(Object.keys(member));
    for (const each of this.#undecided) {
      each.lookalike ??= Object.keys(member).find(
        (field) => field !== "member_id" && each.values.has(foldKey(String(member[field]))),
      );
    }
  }

  /** `problem` must stop the launch. `defaulted` is a field that is simply absent, so the rule's default applies. */
  verdict(columns: readonly string[] = []): { problem?: string; defaulted?: string | undefined } {
    this.#sawFields(columns);
    if (!this.#sawMembers) return {};
    if (this.#unseenAddresses.length > 0) {
      const names = this.#unseenAddresses.map((name) => `"${name}"`).join(" or ");
      return { problem: `there is no ${names} column, so nobody could be reached` };
    }
    const { field, lookalike } = this.#undecided.find((each) => each.lookalike) ?? {};
    if (!lookalike) return { defaulted: this.#undecided[0]?.field };
    return {
      problem:
        `there is no "${field}" column, which the coupon depends on, but "${lookalike}" holds its values; ` +
        "rename it, or map it in audiences.columns",
    };
  }

  #sawFields(fields: readonly string[]): void {
    this.#undecided = this.#undecided.filter(({ field }) => !fields.includes(field));
    if (this.#unseenAddresses.some((field) => fields.includes(field))) this.#unseenAddresses = [];
  }
}
