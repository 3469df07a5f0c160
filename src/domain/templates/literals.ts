import {
  AssignTag,
  CycleTag,
  EchoTag,
  type Expression,
  Output,
  type Template,
  TypeGuards,
  Value,
} from "liquidjs";
import { Markup, Printable } from "./markup.ts";
import { childrenOf } from "./parse.ts";
import type { Dialect } from "./templates.ts";

/** An expression and the filters after it. */
export interface Filtered {
  initial: Expression;
  filters: readonly { name: string }[];
}

/** What a node prints or assigns. */
export function resultsOf(node: Template): Filtered[] {
  if (![Output, EchoTag, CycleTag, AssignTag].some((kind) => node instanceof kind)) return [];
  return [...(node.arguments?.() ?? [])].flatMap((argument) =>
    argument instanceof Value || TypeGuards.isFilteredValueToken(argument) ? argument : [],
  );
}

export function literalOf({ postfix: [first, ...others] }: Expression): string | undefined {
  return others.length === 0 && TypeGuards.isQuotedToken(first) ? first.content : undefined;
}

/** Makes each text in quotes remember that the author wrote it, as in `{% assign query = "a=1&b=2" %}`. */
export function markLiterals(nodes: readonly Template[], dialect: Dialect): void {
  for (const node of nodes) {
    for (const { initial, filters } of resultsOf(node)) {
      const text = literalOf(initial);
      const markup = text === undefined ? undefined : new Markup([{ kind: "literal", text }], dialect);
      if (markup) initial.evaluate = () => markup;
      if (filters.length === 0 && (node instanceof EchoTag || node instanceof CycleTag)) keepPieces(initial);
    }
    markLiterals(childrenOf(node), dialect);
  }
}

function keepPieces(expression: Expression): void {
  const evaluate = expression.evaluate.bind(expression);
  expression.evaluate = function* (context, lenient): Generator<unknown, Printable, unknown> {
    return new Printable(yield evaluate(context, lenient));
  };
}
