import { type FilteredValueToken, type Liquid, type Template, type Token, TypeGuards, Value } from "liquidjs";
import { createEngine } from "./engine.ts";
import { childrenOf, parse } from "./parse.ts";
import { DIALECT } from "./templates.ts";

// liquidjs has such an analysis, but it counts the lines before each variable, which takes seconds in a long template.

interface Use {
  /** As far as it is known before rendering: `prices[rank].net` gives ["prices"], and `rank` is a use of its own. */
  path: string[];
  /** Whether the template has given this name a value by then. */
  isOwn: boolean;
}

/** The paths that a template reads from outside itself, such as [["name"], ["coupon", "code"]]. */
export function variablePaths(source: string): string[][] {
  const outside = usesIn(source).filter(({ isOwn }) => !isOwn);
  return [...new Map(outside.map(({ path }) => [JSON.stringify(path), path])).values()];
}

/**
 * Every variable that a template might read, including one that it also assigns, as that may happen on only one branch.
 * Null if a name is worked out while rendering, as in `{{ [key] }}` or in the text given to `where_exp`.
 */
export function possibleVariables(source: string): string[] | null {
  const variables = [...new Set(usesIn(source).flatMap(({ path }) => path.slice(0, 1)))];
  // The tags' own text is searched, without its strings.
  const tags = source.match(/\{[{%](?:"[^"]*"|'[^']*'|[^"'])*?[}%]\}/g) ?? [];
  const code = tags.join("").replace(/"[^"]*"|'[^']*'/g, "");
  return /[^\p{L}\p{N}_\]]\[|_exp\s*:/u.test(code) ? null : variables;
}

/** No setting matters for listing variables, so one engine serves all. */
let reader: Liquid | undefined;

function usesIn(source: string): Use[] {
  reader ??= createEngine({ timezone: "UTC", dialect: DIALECT });
  const uses: Use[] = [];
  const assigned = new Set<string>();
  function visit(node: Template, ofLoops: readonly string[]): void {
    for (const argument of node.arguments?.() ?? []) {
      for (const path of pathsIn(argument))
        uses.push({ path, isOwn: assigned.has(path[0] as string) || ofLoops.includes(path[0] as string) });
    }
    for (const { content } of node.localScope?.() ?? []) assigned.add(content);
    const inner = [...ofLoops, ...(node.blockScope?.() ?? [])];
    for (const child of childrenOf(node)) visit(child, inner);
  }
  for (const node of parse(reader, source)) visit(node, []);
  return uses;
}

/** The tokens of an expression and of its filters' arguments. */
export function operandsOf({ initial, filters }: Value | FilteredValueToken): (Token | undefined)[] {
  const given = filters.flatMap(({ args }) => args.map((each) => (Array.isArray(each) ? each[1] : each)));
  return [...initial.postfix, ...given];
}

export function pathsIn(value: Value | Token | undefined): string[][] {
  if (value instanceof Value || TypeGuards.isFilteredValueToken(value))
    return operandsOf(value).flatMap(pathsIn);
  if (TypeGuards.isRangeToken(value)) return [value.lhs, value.rhs].flatMap(pathsIn);
  if (!TypeGuards.isPropertyAccessToken(value)) return [];

  const { variable, props } = value;
  const computed = props.findIndex((prop) => !("content" in prop));
  const known = (computed < 0 ? props : props.slice(0, computed)).map((prop) =>
    String(Reflect.get(prop, "content")),
  );
  // `variable` is a value that is written in place, as in `(1..n).size`.
  const own = variable || known.length === 0 ? [] : [known];
  return [...own, ...[variable, ...props].flatMap(pathsIn)];
}
