import { Output, type Template, TypeGuards } from "liquidjs";
import { LIMITS } from "./limits.ts";
import type { Escape } from "./output.ts";

const PLAIN_PATH = /^[a-z_]\w*(\.[a-z_]\w*)*$/;
/** Liquid reads these as literals, whatever the variables hold. */
const LITERAL = /^(true|false|nil|null|empty|blank|not)\b/;

/**
 * Most messages are text with a few fields. Joining two fields takes 0.2 µs here, and 1.6 µs in liquidjs.
 * Undefined for any other template. The function gives undefined unless every field holds text, so that
 * liquidjs still does all conversions and reports all errors.
 */
export function plainRenderer(
  nodes: readonly Template[],
  escapeText: Escape,
): ((variables: object) => string | undefined) | undefined {
  const parts: (string | string[])[] = [];
  for (const node of nodes) {
    const path = node instanceof Output ? node.token.content : "";
    if (TypeGuards.isHTMLToken(node.token)) parts.push(node.token.getContent());
    else if (PLAIN_PATH.test(path) && !LITERAL.test(path)) parts.push(path.split("."));
    else return undefined;
  }
  return (variables) => {
    let text = "";
    for (const part of parts) {
      const value = typeof part === "string" ? part : textAt(variables, part);
      if (value === undefined) return undefined;
      text += typeof part === "string" ? value : escapeText(value);
      if (text.length > LIMITS.outputCharacters) return undefined;
    }
    return text;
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
