import {
  IfTag,
  isTruthy,
  type Liquid,
  Output,
  type Template,
  TypeGuards,
  toValue,
  toValueSync,
} from "liquidjs";
import { evaluate } from "./context.ts";
import type { Piece } from "./piece.ts";
import type { Printer } from "./printer.ts";
import { remembered } from "./remembered.ts";

const PLAIN_PATH = /^[a-z_]\w*(\.[a-z_]\w*)*$/;
/** Liquid reads these as literals, whatever the variables hold. */
const LITERAL = /^(true|false|nil|null|empty|blank|not)\b/;

type Part = (variables: object, printer: Printer) => void;

/**
 * Most messages are text with a few fields, formats and conditions. Joining their parts here is several times faster
 * than in liquidjs, which still works out each expression. Undefined for any other template. The function gives
 * undefined instead of an error, so that liquidjs meets the same error and adds the template's line to it.
 */
export function plainRenderer(
  liquid: Liquid,
  nodes: readonly Template[],
  newPrinter: () => Printer,
): ((variables: object) => string | undefined) | undefined {
  const whole = sequence(liquid, nodes);
  return (
    whole &&
    ((variables) => {
      const printer = newPrinter();
      try {
        whole(variables, printer);
      } catch {
        return undefined;
      }
      return printer.buffer;
    })
  );
}

function sequence(liquid: Liquid, nodes: readonly Template[]): Part | undefined {
  const parts = nodes.map((node) => partOf(liquid, node));
  if (!parts.every((part) => part !== undefined)) return undefined;
  return (variables, printer) => {
    for (const part of parts) part(variables, printer);
  };
}

function partOf(liquid: Liquid, node: Template): Part | undefined {
  if (node instanceof Output) return output(liquid, node);
  if (node instanceof IfTag) return choice(liquid, node);
  if (!TypeGuards.isHTMLToken(node.token)) return undefined;
  const piece: Piece = { kind: "markup", text: node.token.getContent() };
  return (_, printer) => printer.print(piece);
}

function output(liquid: Liquid, { token: { content }, value }: Output): Part | undefined {
  // The last filter is the engine's own, which turns the result into pieces.
  const piecesOf = remembered(value, value.filters.slice(0, -1), (variables) =>
    evaluate<readonly Piece[]>(
      liquid,
      variables,
      (context) => value.value(context, false) as readonly Piece[],
    ),
  );
  if (!piecesOf) return undefined;
  const path = PLAIN_PATH.test(content) && !LITERAL.test(content) ? content.split(".") : undefined;
  return (variables, printer) => {
    const text = path && textAt(variables, path);
    if (text === undefined) printer.write(piecesOf(variables));
    else printer.print({ kind: "value", text });
  };
}

function choice(liquid: Liquid, tag: IfTag): Part | undefined {
  const branches: { holds(variables: object): boolean; part: Part }[] = [];
  for (const { value, templates } of tag.branches) {
    const holds = remembered(value, value.filters, (variables) =>
      evaluate<boolean>(liquid, variables, (context) =>
        isTruthy(toValue(toValueSync(value.value(context, context.opts.lenientIf))), context),
      ),
    );
    const part = sequence(liquid, templates);
    if (!holds || !part) return undefined;
    branches.push({ holds, part });
  }
  const otherwise = sequence(liquid, tag.elseTemplates ?? []);
  return (
    otherwise &&
    ((variables, printer) =>
      (branches.find(({ holds }) => holds(variables))?.part ?? otherwise)(variables, printer))
  );
}

function textAt(variables: object, path: readonly string[]): string | undefined {
  let value: unknown = variables;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return typeof value === "string" ? value : undefined;
}
