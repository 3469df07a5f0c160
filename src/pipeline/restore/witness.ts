import { randomUUID } from "node:crypto";
import {
  evidenceOfRestore,
  type Inspection,
  type Mark,
  type Restore,
  type Sighting,
} from "../../domain/ledger/restore.ts";
import type { Clock } from "../../support/clock.ts";
import { Coalescer } from "../../support/coalescer.ts";
import { IchidoError } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { describeRestore } from "./restored-error.ts";

/** Sightings that outlive a process, and that the processes of one project folder share. */
export interface SightingStore {
  read(): Sighting[];
  /** Stores `sighting` in place of those marks of its era that are among the `checked` ones. */
  write(sighting: Sighting, checked: readonly Sighting[]): void;
}

export interface WitnessOptions {
  /** Names the ledger's address, and holds no secret. */
  place: string;
  sightings: SightingStore;
  clock: Clock;
  logger: Logger;
}

/** No longer than it takes to act on a check anyway. */
const JUST_NOW_MS = 5;

const newWriter = (): Mark => ({ writer: randomUUID(), count: 0 });

/** One process's memory of a ledger's history. It makes one call at a time, which all who wait for it share. */
export class Witness {
  /** As of the last check. */
  restore: Restore | null = null;
  era: number | undefined;
  readonly #ledger: Pick<Ledger, "installation" | "continuity">;
  readonly #options: WitnessOptions;
  readonly #checks = new Coalescer<null, Restore | null>(Number.POSITIVE_INFINITY, async (waiting) => {
    await this.#check();
    return waiting.map(() => this.restore);
  });
  #seen: Sighting[] = [];
  #own = newWriter();
  #unmarked = false;
  #checkedAt = Number.NEGATIVE_INFINITY;

  constructor(ledger: Pick<Ledger, "installation" | "continuity">, options: WitnessOptions) {
    this.#ledger = ledger;
    this.#options = options;
  }

  /** Compares the ledger with all that is remembered of it, and returns the restore that waits to be accepted. */
  check(): Promise<Restore | null> {
    return this.#checks.add(null, false);
  }

  /** The same, after a commit whose loss must be noticed. */
  mark(): Promise<Restore | null> {
    this.#unmarked = true;
    return this.check();
  }

  /** Checks, unless a check has only just ended. Admissions that follow each other then share one call. */
  async checkUnlessJustDone(): Promise<Restore | null> {
    const isFresh = this.#options.clock.elapsed() - this.#checkedAt < JUST_NOW_MS;
    return isFresh ? this.restore : this.check();
  }

  async accept(at: number): Promise<void> {
    // A backup may be older than an earlier acceptance, and clocks differ.
    const eras = this.#remembered().map(({ era }) => era + 1);
    await this.#ledger.continuity.accept(Math.max(at, ...eras));
    await this.check();
  }

  #remembered(): Sighting[] {
    return [...this.#seen, ...this.#options.sightings.read()];
  }

  async #check(): Promise<void> {
    const { place, sightings, clock, logger } = this.#options;
    // Read before the ledger is, because another process may meanwhile store a mark that is newer than the answer.
    const remembered = this.#remembered();
    const found = await this.#inspect(remembered);
    const { era } = found;
    let { restore } = found;
    const evidence = restore ? null : evidenceOfRestore(remembered, place, found);
    if (evidence) {
      restore = { noticedAt: clock.now(), evidence };
      await this.#ledger.continuity.notice(era, restore);
    }
    if (restore && !this.restore) logger.error({}, describeRestore(restore));
    this.restore = restore;
    this.era = era;
    this.#checkedAt = clock.elapsed();
    if (restore) return;

    const own = found.marks.filter(({ writer }) => writer === this.#own.writer);
    const newest = found.newest && found.newest.writer !== this.#own.writer ? [found.newest] : [];
    const sighting = { era, place, marks: [...own, ...newest] };
    this.#seen = [sighting];
    sightings.write(sighting, remembered);
  }

  async #inspect(remembered: readonly Sighting[]): Promise<Inspection> {
    const { continuity, installation } = this.#ledger;
    const add = this.#unmarked ? { ...this.#own, count: this.#own.count + 1 } : undefined;
    this.#unmarked = false;
    const marks = [...remembered.flatMap((sighting) => sighting.marks), ...(add ? [add] : [])];
    let added = false;
    try {
      const found = await continuity.inspect([...new Set(marks.map(({ writer }) => writer))], add);
      if (found.installationId !== installation.id) throw this.#replaced(found.installationId);
      added = found.marks.some(({ writer, count }) => writer === add?.writer && count === add.count);
      if (added || !add) return found;
    } finally {
      if (add) {
        // A count is never used twice, since another witness may have seen it even though the reply was lost.
        this.#own = added ? add : newWriter();
        this.#unmarked ||= !added;
      }
    }
    // A restore took this writer's count back. A new writer's first mark always succeeds.
    return this.#inspect(remembered);
  }

  #replaced(found: string): IchidoError {
    return new IchidoError(
      "config",
      `${this.#options.place} now holds the ledger of installation ${found}, and this process started on ` +
        `${this.#ledger.installation.id}. It issues and sends nothing more. Put that ledger back, or restart ` +
        "the process to use the new one.",
    );
  }
}
