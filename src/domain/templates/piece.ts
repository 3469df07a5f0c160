/** A part of a template's output. Where it came from decides how it is printed. */
export interface Piece {
  /**
   * - `markup`: the template's own text, which is never changed.
   * - `literal`: a text in quotes in the template. It is escaped, but it may stand anywhere and shape a link.
   * - `value`: anything else, such as a member's field.
   * - `encoded`: a value that a filter has encoded for a URL.
   */
  kind: "markup" | "literal" | "value" | "encoded";
  text: string;
  /** The escaped form, if a filter has chosen one. */
  escaped?: string | undefined;
}

export const isAuthored = ({ kind }: Piece): boolean => kind === "markup" || kind === "literal";
