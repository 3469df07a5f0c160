import { Problem } from "../problem.ts";
import type { BodyInspector } from "./receive.ts";

const MAX_NESTING = 64;
/** For the list that is the whole body. */
export const MAX_LIST_ITEMS = 10_000;
const MAX_VALUES = 1_000_000;

/** A parsed body keeps its text, at two bytes a character, and each value is an object or a slot in one. */
const MEMORY_PER_BYTE = 2;
const MEMORY_PER_VALUE = 64;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Measures JSON without parsing it, because parsing `[{},{},...]` takes forty times its size. */
export class JsonShape implements BodyInspector {
  #bytes = 0;
  #depth = 0;
  #values = 0;
  #isList = false;
  #items = 1;
  #quoted = false;
  /** 1 if the last chunk ended between a backslash and the character that it escapes. */
  #skip = 0;

  get memoryBytes(): number {
    return this.#bytes * MEMORY_PER_BYTE + this.#values * MEMORY_PER_VALUE;
  }

  inspect(chunk: Buffer): Problem | undefined {
    this.#bytes += chunk.length;
    let at = this.#skip;
    for (; at < chunk.length && this.#depth <= MAX_NESTING; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) this.#quoted = !this.#quoted;
      else if (this.#quoted) at += byte === BACKSLASH ? 1 : 0;
      else if (byte === COMMA) this.#nextValue();
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) this.#open(byte === OPEN_LIST);
      else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) this.#depth--;
    }
    this.#skip = at - chunk.length;
    return this.#problem();
  }

  #nextValue(): void {
    this.#values++;
    if (this.#depth === 1 && this.#isList) this.#items++;
  }

  #open(isList: boolean): void {
    this.#values++;
    if (this.#depth++ === 0) this.#isList = isList;
  }

  #problem(): Problem | undefined {
    if (this.#depth > MAX_NESTING)
      return new Problem(400, "malformed", `The JSON nests deeper than the limit of ${MAX_NESTING}.`);
    if (this.#items > MAX_LIST_ITEMS) return tooMany(`${MAX_LIST_ITEMS} events or other items in a list`);
    return this.#values > MAX_VALUES ? tooMany(`${MAX_VALUES} JSON values`) : undefined;
  }
}

const tooMany = (limit: string): Problem =>
  new Problem(413, "too_large", `Send at most ${limit} at once. Split the rest into further requests.`);
