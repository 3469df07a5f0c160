import { LiquidError, ParseError, type Token, TokenizationError, UndefinedVariableError } from "liquidjs";
import { IchidoError } from "../../support/errors.ts";
import { LIMITS } from "./limits.ts";
import { RenderError } from "./render-error.ts";

const MAX_QUOTED = 80;

/** Rewords a liquidjs error. The result quotes the template, and never a member's values. */
export function explain(error: unknown, place?: Token): RenderError {
  if (!(error instanceof LiquidError)) {
    return place ? explainAt(place, causeOf(error)) : new RenderError(causeOf(error));
  }
  if (error instanceof UndefinedVariableError) {
    const name = quote(error.token);
    return new RenderError(
      `${name} is missing or empty (${lineOf(error.token)}); check the spelling, or allow for it ` +
        `with {{ ${name} | default: "..." }} or {% if ${name} %}`,
    );
  }
  const cause = error.message.replace(/, line:\d+, col:\d+$/, "");
  if (error instanceof TokenizationError) {
    // Its token is only the few characters that could not be read, so quote the text before them too.
    const { input, begin, end } = error.token;
    const near = input.slice(Math.max(begin - MAX_QUOTED / 2, input.lastIndexOf("\n", begin) + 1), end);
    return new RenderError(`${shorten(near)} (${lineOf(error.token)}): ${cause}`);
  }
  return explainAt(error.token, error instanceof ParseError ? cause : causeOf(error.originalError));
}

export function explainAt(place: Token, cause: string): RenderError {
  return new RenderError(`${quote(place)} (${lineOf(place)}): ${cause}`);
}

const shorten = (text: string): string => text.slice(0, MAX_QUOTED).replace(/\s+/g, " ").trim();
const quote = (token: Token): string => shorten(token.getText());
const lineOf = (token: Token): string => `template line ${token.getPosition()[0]}`;

function causeOf(error: unknown): string {
  if (error instanceof RenderError || error instanceof IchidoError) return error.message;
  if (error instanceof Error && error.message.startsWith("memory alloc limit")) {
    return `the template made more than ${LIMITS.allocations} characters or list items`;
  }
  // Other messages may quote the value that a filter could not handle.
  return `cannot be worked out from the values given (${error instanceof Error ? error.name : "error"})`;
}
