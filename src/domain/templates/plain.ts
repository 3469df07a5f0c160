import { Output, type Template, TypeGuards } from "liquidjs";
import type { Printer } from "./printer.ts";
import { RenderError } from "./render-error.ts";

const PLAIN_PATH = /^[a-z_]\w*(\.[a-z_]\w*)*$/;
/** Liquid reads these as literals, whatever the variables hold. */
const LITERAL = /^(true|false|nil|null|empty|blank|not)\b/;

/**
 * Most messages are text with a few fields. Joining them here is several times faster than in liquidjs.
 * Undefined for any other template. The function gives undefined unless every field holds text, so that
 * liquidjs still does all conversions and reports all errors.
 */
export function plainRenderer(
  nodes: readonly Template[],
  newPrinter: () => Printer,
): ((variables: object) => string | undefined) | undefined {
  const parts: (string | string[])[] = [];
  for (const node of nodes) {
    const path = node instanceof Output ? node.token.content : "";
    if (TypeGuards.isHTMLToken(node.token)) parts.push(node.token.getContent());
    else if (PLAIN_PATH.test(path) && !LITERAL.test(path)) parts.push(path.split("."));
    else return undefined;
  }
  return (variables) => {
    const printer = newPrinter();
    try {
      for (const part of parts) {
        const text = typeof part === "string" ? part : textAt(variables, part);
        if (text === undefined) return undefined;
        printer.print({ kind: typeof part === "string" ? "markup" : "value", text });
      }
    } catch (error) {
      // liquidjs meets the same error, and adds the template's line to it.
      if (error instanceof RenderError) return undefined;
      throw error;
    }
    return printer.buffer;
  };
}

function textAt(variables: object, path: readonly string[]): string | undefined {
  let value: unknown = variables;
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return typeof value === "string" ? value : undefined;
}
