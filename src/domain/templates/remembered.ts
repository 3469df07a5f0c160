import { type Token, TypeGuards, type Value } from "liquidjs";
import { memoize } from "../../support/memoize.ts";
import { operandsOf, pathsIn } from "./variables.ts";

/** Each of these reads only its operands. `money` also reads the coupon's currency. */
const PURE_FILTERS = new Set(
  `money date default upcase downcase capitalize strip append prepend truncate escape url_encode
   plus minus times divided_by round floor ceil`.split(/\s+/),
);
const CURRENCY = ["coupon", "currency"];

/**
 * Works out an expression once for each set of values that it reads. Most members have the same amount, expiry and
 * rank. Undefined if the expression's text does not show all that it reads.
 */
export function remembered<Result>(
  value: Value,
  filters: readonly { name: string }[],
  evaluate: (variables: object) => Result,
): ((variables: object) => Result) | undefined {
  if (!filters.every(({ name }) => PURE_FILTERS.has(name)) || !operandsOf(value).every(isFixed))
    return undefined;
  const paths = pathsIn(value).concat(filters.some(({ name }) => name === "money") ? [CURRENCY] : []);
  const slotFor = memoize((): { result?: Result } => ({}));
  return (variables) => {
    const key = keyOf(variables, paths);
    if (key === undefined) return evaluate(variables);
    const slot = slotFor(key);
    slot.result ??= evaluate(variables);
    return slot.result;
  };
}

/** A literal, an operator, or a path with no part that is worked out while rendering. */
function isFixed(token: Token | undefined): boolean {
  if (TypeGuards.isPropertyAccessToken(token))
    return !token.variable && token.props.every((prop) => TypeGuards.isWordToken(prop));
  return !TypeGuards.isRangeToken(token) && !TypeGuards.isFilteredValueToken(token);
}

/** Undefined if a path leads to an object or through a list. */
function keyOf(variables: object, paths: readonly string[][]): string | undefined {
  let key = "";
  for (const path of paths) {
    let value: unknown = variables;
    let depth = 0;
    for (; typeof value === "object" && value !== null; depth++) {
      const name = path[depth];
      if (name === undefined || Array.isArray(value)) return undefined;
      value = Object.hasOwn(value, name) ? (value as Record<string, unknown>)[name] : undefined;
    }
    key += typeof value === "string" ? `${depth}"${value.length}"${value}` : `${depth}:${value},`;
  }
  return key;
}
