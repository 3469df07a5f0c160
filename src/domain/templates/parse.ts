import {
  CaseTag,
  evalToken,
  type Filter,
  type Liquid,
  type Template,
  TypeGuards,
  toValue,
  toValueSync,
  Value,
  type ValueToken,
} from "liquidjs";
import { explain, explainAt } from "./explain.ts";
import { LIMITS } from "./limits.ts";
import { spellingsOf } from "./numbers.ts";
import { RenderError } from "./render-error.ts";

/** Parses a template, and refuses now what liquidjs would let pass or notice only for some members. */
export function parse(liquid: Liquid, source: string): Template[] {
  if (source.length > LIMITS.sourceCharacters) {
    throw new RenderError(`the template is longer than ${LIMITS.sourceCharacters} characters`);
  }
  if ((source.match(/\{[{%]/g)?.length ?? 0) > LIMITS.tags) {
    throw new RenderError(`the template has more than ${LIMITS.tags} tags and outputs`);
  }
  // A Japanese keyboard types these, and they would go to every member as they stand.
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
      if (argument instanceof Value) tighten(argument);
      // `cycle` looks its filters up only when it renders.
      else if (TypeGuards.isFilteredValueToken(argument)) tighten(new Value(argument, liquid));
    }
  } catch (error) {
    throw explainAt(node.token, (error as Error).message);
  }
  if (node instanceof CaseTag)
    for (const branch of node.branches) branch.values = branch.values.flatMap(withText);
  for (const child of toValueSync(node.children?.(false, true) ?? [])) visit(liquid, child, depth + 1);
}

/** Lets `when 1` match the "1" of a CSV file, as `== 1` does. */
function withText(token: ValueToken): ValueToken[] {
  const texts = spellingsOf("content" in token ? token.content : null);
  return [token, ...texts.map((value) => Object.create(token, { content: { value } }))];
}

function tighten({ initial: { postfix }, filters }: Value): void {
  const [first] = postfix;
  const joins = postfix.filter(
    (token) => TypeGuards.isOperatorToken(token) && token.operator !== "not",
  ).length;
  const operands = postfix.filter((token) => !TypeGuards.isOperatorToken(token)).length;
  if (operands <= joins) throw new RenderError("an operator lacks a value");
  if (operands > joins + 1) {
    throw new RenderError("expected one value; a field's name has _ for a space, as in first_name");
  }
  if (filters[0]?.name === "date" && TypeGuards.isQuotedToken(first) && /^(now|today)$/.test(first.content)) {
    throw new RenderError(
      "a retry must have the same text, so there is no current time; use period or a field",
    );
  }
  filters.forEach((filter, place) => {
    if (filter.name === "default") makeLazy(filter, filters[place + 1]?.name === "default");
  });
}

/** A fallback need exist only when it is used, and not even then if another `default` follows. */
function makeLazy(filter: Filter, mayBeMissing: boolean): void {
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
