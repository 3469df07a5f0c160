import { createHash, randomUUID } from "node:crypto";
import type { Audience, BadRow } from "../../domain/members/audience.ts";
import type { Member, MemberTexts } from "../../domain/members/member.ts";
import type { Pair } from "../../domain/members/two-people.ts";
import { messageOf } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { mapWithPrefetch } from "../../support/prefetch.ts";
import type { Retrier } from "../../support/retrier.ts";
import type { AudiencePage, AudienceStore } from "../ledger/audience-store.ts";

/** An audience in the ledger, read to its end. */
export interface StagedAudience {
  id: string;
  name: string;
  columns?: readonly string[] | undefined;
  /** Equal for audiences that give the same pages. */
  digest: string;
  pages: number;
  /** Distinct members on good rows. */
  members: number;
  invalidRows: number;
  /** Rows that are exact copies of an earlier row. */
  repeatedRows: number;
  /** Members who look like an admitted member, but are other people, because the audience holds both. */
  pairs?: readonly Pair[] | undefined;
  /** The first of the columns that are not stored, because nothing reads them. */
  droppedColumns?: string[] | undefined;
}

export interface Staging {
  store: AudienceStore;
  retryWhileUnavailable: Retrier;
  logger: Logger;
  /** Why this member cannot be admitted, if there is a reason. */
  check(member: Member): string | null;
  /** A further check, for which a batch's facts must first be loaded. */
  checkBatch?(members: readonly Member[]): Promise<(member: Member) => string | null>;
  /** What makes two rows repeats of each other. Default: the member's id. */
  keyOf?(member: Member): string;
  /** The key of the coupon code that a row brings, or "". */
  codeOf?(member: Member): string;
  /** What to store of a good row. Default: all of it. */
  stored?(member: Member): Member;
  /** Called before each batch, with the rows so far. It may throw to give up. */
  onBatch?(rows: number): void;
}

/** A page is admitted as one batch. An interrupted run stores the number of its next page, so these sizes must not change. */
export const PAGE_ROWS = 4000;
const PAGE_CHARACTERS = 1_000_000;

/** Reads an audience into the ledger. It holds at most two pages: one being filled and one being written. */
export async function stage(audience: Audience, staging: Staging): Promise<StagedAudience> {
  const { store, retryWhileUnavailable, logger } = staging;
  const id = randomUUID();
  const digest = createHash("sha256");
  let pages = 0;
  let goodRows = 0;
  let badRows = 0;
  let written: Promise<unknown> = retryWhileUnavailable(() => store.create(id));

  try {
    const filled = fillPages(audience, staging);
    for (;;) {
      const [{ done, value: builder }] = await Promise.all([filled.next(), written]);
      if (done) break;
      const number = pages++;
      const page = builder.build();
      digest.update(`${builder.asRead}\n\n`);
      goodRows += page.lines.length;
      badRows += page.badRows.length;
      written = retryWhileUnavailable(() => store.addPage(id, number, page));
    }
    const { identical, conflicting } = await retryWhileUnavailable(() => store.omitRepeats(id));
    const sharing = staging.codeOf ? await retryWhileUnavailable(() => store.omitSharedCodes(id)) : 0;
    return {
      id,
      name: audience.name,
      columns: audience.columns,
      digest: digest.digest("hex"),
      pages,
      members: goodRows - identical - conflicting - sharing,
      invalidRows: badRows + conflicting + sharing,
      repeatedRows: identical,
    };
  } catch (error) {
    // The first failure is the one to report. What is left behind is cleared by maintenance.
    await written
      .then(() => store.discard(id))
      .catch((failure) => {
        if (failure !== error)
          logger.warn({ cause: messageOf(failure) }, "Could not discard a half-read audience");
      });
    throw error;
  }
}

/** The members of a staged audience, a page at a time from page `from` on. */
export function pagesOf(
  store: AudienceStore,
  { id, pages }: StagedAudience,
  retryWhileUnavailable: Retrier,
  from = 0,
): AsyncGenerator<{ page: number; members: MemberTexts }> {
  const numbers = Array.from({ length: pages - from }, (_, index) => from + index);
  return mapWithPrefetch(numbers, async (page) => ({
    page,
    members: await retryWhileUnavailable(() => store.members(id, page)),
  }));
}

/** The bad rows of a staged audience, in line order. */
export async function* badRowsOf(store: AudienceStore, staged: StagedAudience): AsyncGenerator<BadRow> {
  let left = staged.invalidRows;
  for (let page = 0; page < staged.pages && left > 0; page++) {
    const rows = await store.badRows(staged.id, page);
    left -= rows.length;
    yield* rows;
  }
}

async function* fillPages(audience: Audience, staging: Staging): AsyncGenerator<PageBuilder, void> {
  const { check, checkBatch, keyOf, codeOf, stored, onBatch } = staging;
  let page = new PageBuilder();
  let rows = 0;
  for await (const batch of audience.batches()) {
    onBatch?.(rows);
    const checkInBatch = await checkBatch?.(batch.flatMap((row) => ("member" in row ? [row.member] : [])));
    rows += batch.length;
    for (const row of batch) {
      if ("member" in row) {
        const { line, member } = row;
        const problem = check(member) ?? checkInBatch?.(member);
        if (problem) page.reject({ line, problem, fields: member });
        else
          page.add(
            line,
            member,
            stored?.(member) ?? member,
            keyOf?.(member) ?? member.member_id,
            codeOf?.(member),
          );
      } else {
        page.reject(row);
      }
      if (page.full) {
        yield page;
        page = new PageBuilder();
      }
    }
  }
  if (page.rows > 0) yield page;
}

/**
 * The digest and the pages' limits go by the rows as they were read, not by what is stored of them. So an audience
 * resumes its run whatever the config now keeps.
 */
class PageBuilder {
  readonly #page = {
    memberIds: [] as string[],
    lines: [] as number[],
    codes: [] as string[],
    badRows: [] as BadRow[],
  };
  readonly #members: string[] = [];
  readonly #asRead: string[] = [];
  #characters = 0;

  get asRead(): string {
    return this.#asRead.join("\n");
  }

  get rows(): number {
    return this.#members.length + this.#page.badRows.length;
  }

  get full(): boolean {
    return this.rows >= PAGE_ROWS || this.#characters >= PAGE_CHARACTERS;
  }

  add(line: number, member: Member, stored: Member, key: string, code: string | undefined): void {
    const json = JSON.stringify(member);
    this.#characters += json.length;
    this.#asRead.push(json);
    this.#members.push(stored === member ? json : JSON.stringify(stored));
    this.#page.memberIds.push(key);
    if (code !== undefined) this.#page.codes.push(code);
    this.#page.lines.push(line);
  }

  reject(row: BadRow): void {
    this.#characters += JSON.stringify(row.fields).length;
    this.#page.badRows.push(row);
  }

  build(): AudiencePage {
    return { ...this.#page, members: this.#members.join("\n") };
  }
}
