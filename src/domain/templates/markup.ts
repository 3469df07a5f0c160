import { Drop } from "liquidjs";
import { hasLink } from "./link.ts";
import { textOf, unchanged } from "./output.ts";
import type { Piece } from "./piece.ts";
import { Place } from "./place.ts";
import { printed } from "./printer.ts";
import type { Dialect } from "./templates.ts";

/**
 * A text that remembers its pieces, such as a capture. Each piece is escaped when it is printed, because only then
 * is its place known. Comparisons and most filters see `plain`, and their result is an ordinary value.
 */
export class Markup extends Drop {
  readonly pieces: readonly Piece[];
  readonly #dialect: Dialect;
  #plain: string | undefined;

  constructor(pieces: readonly Piece[], dialect: Dialect) {
    super();
    this.pieces = pieces.filter(({ text }) => text !== "");
    this.#dialect = dialect;
  }

  /** Values inside a link are encoded here too, so that the link is still whole after a filter. */
  get plain(): string {
    if (this.#plain === undefined) {
      const joined = this.pieces.map(({ text }) => text).join("");
      const mayHoldLink = this.#dialect > 1 && this.pieces.length > 1 && hasLink(joined);
      this.#plain = mayHoldLink ? printed(this.pieces, unchanged, Place.start(false)) : joined;
    }
    return this.#plain;
  }

  override valueOf(): string {
    return this.plain;
  }

  toJSON(): string {
    return this.plain;
  }
}

/** A value's pieces in a form that liquidjs does not unwrap, as it does a Drop in `echo` and `cycle`. */
export class Printable {
  readonly pieces: readonly Piece[];

  constructor(value: unknown) {
    this.pieces = piecesOf(value);
  }
}

/** A value as the printer takes it. */
export const piecesOf = (value: unknown): readonly Piece[] =>
  value instanceof Markup || value instanceof Printable
    ? value.pieces
    : [{ kind: "value", text: textOf(value) }];
