import {
  Drop,
  IfTag,
  type Liquid,
  type Operators,
  toValue,
  toValueSync,
  UnlessTag,
  type Value,
} from "liquidjs";

// Files and SQL tables have many ways to write yes and no. Plain Liquid counts every one of them as true.

const inEachCase = (...words: string[]): string[] =>
  words.flatMap((word) => [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())]);

/** PostgreSQL's CSV files have `t` and `f`. A capital F is more often a sex or an initial. */
const FALSE_WORDS = new Set<unknown>([...inEachCase("false", "no", "n", "off"), "f", "いいえ", "なし"]);
const FALSE_VALUES = new Set([...FALSE_WORDS, 0, "0", "0.0", "0.00", "０"]);
const TRUE_VALUES = [
  ...inEachCase("true", "yes", "y", "on"),
  "t",
  "はい",
  "あり",
  1,
  "1",
  "1.0",
  "1.00",
  "１",
];

/** The values that mean this boolean. */
export const spellingsOfBoolean = (value: boolean): unknown[] => (value ? TRUE_VALUES : [...FALSE_VALUES]);

const asCondition = (value: unknown): unknown => (FALSE_VALUES.has(toValue(value)) ? false : value);

type Operator = (...operands: unknown[]) => unknown;

export function withBooleanOperands(operators: Operators): Operators {
  const changed = (names: string[], read: (operand: unknown, other: unknown) => unknown) =>
    names.map((name): [string, Operator] => [
      name,
      (left, right, context) => (operators[name] as Operator)(read(left, right), read(right, left), context),
    ]);
  // `false` is blank in Liquid. Zero is not, so that `points != blank` still asks whether there is a number.
  const besideBlank = (operand: unknown, other: unknown): unknown =>
    isBlank(other) && FALSE_WORDS.has(toValue(operand)) ? false : operand;
  return {
    ...operators,
    ...Object.fromEntries([...changed(["and", "or"], asCondition), ...changed(["==", "!="], besideBlank)]),
    not: (value: unknown, context: unknown) => (operators.not as Operator)(asCondition(value), context),
  } as Operators;
}

/** liquidjs does not export the class of `blank`. It is the only literal that equals `false`. */
const isBlank = (value: unknown): boolean =>
  value instanceof Drop &&
  toValueSync((value as { equals?(other: unknown): unknown }).equals?.(false)) === true;

export function readBooleansInConditions(liquid: Liquid): void {
  for (const [name, Base] of [
    ["if", IfTag],
    ["unless", UnlessTag as unknown as typeof IfTag],
  ] as const) {
    liquid.registerTag(
      name,
      class extends Base {
        constructor(...parts: ConstructorParameters<typeof IfTag>) {
          super(...parts);
          for (const { value } of this.branches) readAsCondition(value);
        }
      },
    );
  }
}

function readAsCondition(condition: Value): void {
  const evaluate = condition.value.bind(condition);
  condition.value = function* (context, lenient): Generator<unknown, unknown, unknown> {
    return asCondition(yield evaluate(context, lenient));
  };
}
