import type { Member } from "../members/member.ts";

export type AmountRule =
  number | { by: string; values: Record<string, number>; default?: number | undefined };

export const foldKey = (value: string): string => value.normalize("NFKC").trim().toLowerCase();

/** A member's amount, or undefined if the rule has none for them. */
export function amountFinder(rule: AmountRule): (member: Member) => number | undefined {
  if (typeof rule === "number") return () => rule;
  const amounts = new Map(Object.entries(rule.values).map(([value, amount]) => [foldKey(value), amount]));
  return (member) => {
    const value = String(member[rule.by] ?? "");
    return amounts.get(value) ?? amounts.get(foldKey(value)) ?? rule.default;
  };
}

/** Tells whether a member has no listed value in one of these rules, and so gets its default. */
export function defaultFinder(rules: readonly (AmountRule | undefined)[]): (member: Member) => boolean {
  const listed = rules.flatMap((rule) =>
    typeof rule === "object" ? amountFinder({ ...rule, default: undefined }) : [],
  );
  return (member) => listed.some((find) => find(member) === undefined);
}
