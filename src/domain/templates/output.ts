import { Drop, type Emitter, toValue } from "liquidjs";
import { LIMITS } from "./limits.ts";
import { RenderError } from "./render-error.ts";

export type Escape = (text: string) => string;

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};
const entityOf = (character: string): string => ENTITIES[character] ?? character;

export const escapeHtml: Escape = (text) => text.replace(/[&<>"']/g, entityOf);
export const escapeSlack: Escape = (text) => text.replace(/[&<>]/g, entityOf);

/** Makes text fit for a header: each run of line breaks or other control characters becomes a space. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ").trim();
}

/**
 * Text that is already escaped, such as a capture. Printing uses `escaped`. Comparisons and filters
 * see `plain`, and their result is escaped when printed, so everything is escaped exactly once.
 */
export class Markup extends Drop {
  readonly plain: string;
  readonly escaped: string;

  constructor(plain: string, escaped: string) {
    super();
    this.plain = plain;
    this.escaped = escaped;
  }

  override valueOf(): string {
    return this.plain;
  }

  toJSON(): string {
    return this.plain;
  }
}

/** A value that is ready for the output. It is not a Drop, because liquidjs would unwrap that. */
interface Printed {
  plain: string;
  escaped: string;
}

export function print(value: unknown, escapeText: Escape): Printed {
  if (value instanceof Markup) return { plain: value.plain, escaped: value.escaped };
  const plain = textOf(value);
  return { plain, escaped: escapeText(plain) };
}

/** Refuses what plain Liquid would print as a blank, "NaN" or "[object Object]". */
export function textOf(printable: unknown): string {
  const value: unknown = toValue(printable);
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || Number.isFinite(value)) return String(value);
  if (Array.isArray(value)) return value.map(textOf).join("");
  if (value == null) throw new RenderError('the result has no value; end it with | default: "..."');
  if (typeof value === "number") throw new RenderError("the result is not a finite number");
  throw new RenderError("the result is an object; print one of its fields, or add | json");
}

export class LimitedOutput implements Emitter {
  buffer = "";
  plain = "";

  /** The template's own text arrives as strings. */
  write(piece: string | Printed): void {
    const own = typeof piece === "string";
    this.buffer += own ? piece : piece.escaped;
    this.plain += own ? piece : piece.plain;
    if (this.buffer.length > LIMITS.outputCharacters) {
      throw new RenderError(`the output is longer than ${LIMITS.outputCharacters} characters`);
    }
  }
}
