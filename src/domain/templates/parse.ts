import {
  evalToken,
  type Filter,
  type Liquid,
  type Template,
  TypeGuards,
  toValue,
  toValueSync,
  Value,
} from "liquidjs";
import { explain, explainAt } from "./explain.ts";
import { LIMITS } from "./limits.ts";
import { RenderError } from "./render-error.ts";

/** Parses a template, and refuses now what liquidjs would accept, or would refuse only for some members. */
export function parse(liquid: Liquid, source: string): Template[] {
  if (source.length > LIMITS.sourceCharacters) {
    throw new RenderError(`the template is longer than ${LIMITS.sourceCharacters} characters`);
  }
  if ((source.match(/\{[{%]/g)?.length ?? 0) > LIMITS.tags) {
    throw new RenderError(`the template has more than ${LIMITS.tags} tags and outputs`);
  }
  // A Japanese keyboard types these, and every member would get them unchanged.
  const fullWidth = /｛｛[^｛｝]{1,80}｝｝|｛％[^｛｝]{1,80}％｝/.exec(source);
  if (fullWidth) throw new RenderError(`${fullWidth[0]} has full-width braces; type them as { and }`);
  try {
    const nodes = liquid.parse(source);
    for (const node of nodes) visit(liquid, node, 0);
    return nodes;
  } catch (error) {
    throw explain(error);
  }
}

function visit(liquid: Liquid, node: Template, depth: number): void {
  try {
    if (depth > LIMITS.nesting) throw new RenderError(`tags are nested more than ${LIMITS.nesting} deep`);
    for (const argument of node.arguments?.() ?? []) {
      if (argument instanceof Value) checkValue(argument);
      // `cycle` looks its filters up only when it renders.
      else if (TypeGuards.isFilteredValueToken(argument)) checkValue(new Value(argument, liquid));
    }
  } catch (error) {
    throw explainAt(node.token, (error as Error).message);
  }
  for (const child of toValueSync(node.children?.(false, true) ?? [])) visit(liquid, child, depth + 1);
}

function checkValue({ initial: { postfix }, filters }: Value): void {
  const [first] = postfix;
  const binaryOperators = postfix.filter(
    (token) => TypeGuards.isOperatorToken(token) && token.operator !== "not",
  ).length;
  const operands = postfix.filter((token) => !TypeGuards.isOperatorToken(token)).length;
  if (operands <= binaryOperators) throw new RenderError("an operator lacks a value");
  if (operands > binaryOperators + 1) {
    throw new RenderError("expected one value; a field's name has _ for a space, as in first_name");
  }
  if (filters[0]?.name === "date" && TypeGuards.isQuotedToken(first) && /^(now|today)$/.test(first.content)) {
    throw new RenderError(
      "a retry must have the same text, so there is no current time; use period or a field",
    );
  }
  filters.forEach((filter, index) => {
    if (filter.name === "default") makeFallbackLazy(filter, filters[index + 1]?.name === "default");
  });
}

/**
 * A fallback may be missing while it is not used, or when another `default` follows. liquidjs evaluates a filter's
 * arguments before it calls the filter, so a registered filter could not allow `{{ name | default: nickname }}`.
 */
function makeFallbackLazy(filter: Filter, mayBeMissing: boolean): void {
  const [fallback] = filter.args;
  if (!fallback || Array.isArray(fallback))
    throw new RenderError('default needs a value, as in default: "friend"');
  const render = filter.render.bind(filter);
  filter.render = (value, context) => {
    const plain = toValue(value) as { length?: number } | false | null | undefined;
    if (plain != null && plain !== false && plain.length !== 0) return value;
    return mayBeMissing ? evalToken(fallback, context, true) : render(value, context);
  };
}
