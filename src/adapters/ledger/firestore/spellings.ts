import { isStyle, type Spelling, spellingsOf } from "../../../domain/members/spellings.ts";
import { slices } from "../../../support/collections.ts";
import type { Connection } from "./connection.ts";
import { hashedId, randomId, SHARDS, shardOf } from "./ids.ts";
import { type Doc, Table } from "./table.ts";

export type StylesDoc = Doc<{ styles: Spelling[] }>;

const WRITES_PER_COMMIT = 2000;

const keyOf = ({ heading, text }: Spelling): string => `${heading}\n${text}`;

function newAmong(wanted: readonly Spelling[], known: readonly Spelling[]): Spelling[] {
  const keys = new Set(known.map(keyOf));
  return wanted.filter((spelling) => !keys.has(keyOf(spelling)));
}

/** The spellings of one source of ids. */
export class Spellings {
  readonly #connection: Connection;
  readonly #source: string;
  /** All the styles, in several equal copies, so that admissions do not queue for one document. */
  readonly #styles: Table<StylesDoc["value"]>;
  readonly #inFull: Table<Spelling>;

  constructor(connection: Connection, source: "grants" | "opt_outs") {
    this.#connection = connection;
    this.#source = source;
    this.#styles = new Table(connection.firestore, "styles");
    this.#inFull = new Table(connection.firestore, "spellings", {
      indexed: ({ heading }) => ({ headingKey: hashedId(this.#inSource(heading)) }),
    });
  }

  /** Call it before the ids are stored. */
  async note(ids: Iterable<string>): Promise<void> {
    const spellings = spellingsOf(ids);
    const styles = spellings.filter(isStyle);
    if (styles.length === 0) return;
    if (newAmong(styles, (await this.styles())?.value.styles ?? []).length > 0) await this.#addStyles(styles);

    const inFull = spellings.filter((spelling) => !isStyle(spelling));
    const known = await this.#readInFull(inFull.map(({ heading }) => heading));
    for (const some of slices(newAmong(inFull, known), WRITES_PER_COMMIT)) {
      await this.#connection.write((transaction) => {
        for (const each of some)
          transaction.overwrite(this.#inFull, hashedId(this.#source, keyOf(each)), each);
      });
    }
  }

  /** One of the copies. A transaction that confirms it fails if a style has been added since. */
  styles(): Promise<StylesDoc | undefined> {
    return this.#connection.get(this.#styles, this.#copyId(shardOf(randomId())));
  }

  async read(headings: readonly string[], copy?: StylesDoc): Promise<Spelling[]> {
    const ofStyles = new Set(headings.filter((heading) => isStyle({ heading })));
    const styles = ofStyles.size > 0 ? (copy ?? (await this.styles()))?.value.styles : undefined;
    const inFull = await this.#readInFull(headings.filter((heading) => !ofStyles.has(heading)));
    return inFull.concat(styles?.filter(({ heading }) => ofStyles.has(heading)) ?? []);
  }

  async #readInFull(headings: readonly string[]): Promise<Spelling[]> {
    const wanted = headings.map((heading) => this.#inSource(heading));
    return (await this.#connection.findAny(this.#inFull, "headingKey", wanted)).map(({ value }) => value);
  }

  #addStyles(wanted: readonly Spelling[]): Promise<void> {
    const ids = SHARDS.map((shard) => this.#copyId(shard));
    return this.#connection.transact(async (transaction) => {
      await transaction.lock([this.#inSource("styles")]);
      const copies = await this.#connection.getAll(this.#styles, ids);
      for (const [at, id] of ids.entries()) {
        const known = copies[at]?.value.styles ?? [];
        transaction.put(this.#styles, id, copies[at], { styles: known.concat(newAmong(wanted, known)) });
      }
    });
  }

  #copyId(shard: number): string {
    return hashedId(this.#source, shard);
  }

  #inSource(text: string): string {
    return `${this.#source} ${text}`;
  }
}
