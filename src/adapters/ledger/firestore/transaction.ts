import type { Transaction as Commit } from "@google-cloud/firestore";
import type { Locks } from "./locks.ts";
import { type Doc, type Table, versionOf } from "./table.ts";

export type Write = (commit: Commit) => unknown;

/**
 * One try at a change. Its writes are committed together, each on condition that its document is still
 * as it was read. Firestore's locking transactions are not used: a killed process would hold their locks
 * for a minute.
 */
export class Transaction {
  /** Whether an earlier try lost to another process. */
  readonly contended: boolean;
  readonly writes: Write[] = [];
  readonly #locks: Locks;
  readonly #releases: (() => void)[] = [];

  constructor(locks: Locks, contended: boolean) {
    this.#locks = locks;
    this.contended = contended;
  }

  /** Waits for this process's other transactions on these keys. Grants are locked last, and only once. */
  async lock(keys: readonly string[]): Promise<void> {
    this.#releases.push(await this.#locks.take(keys));
  }

  unlock(): void {
    for (const release of this.#releases) release();
  }

  /** Writes over `before`, or creates the document if there was none. */
  put<Value extends object>(
    table: Table<Value>,
    id: string,
    before: Doc<Value> | undefined,
    value: Value,
  ): void {
    const document = table.collection.doc(id);
    const fields = table.encode(id, value);
    if (!before) {
      this.writes.push((commit) => commit.create(document, fields));
      return;
    }
    const changed = Object.entries(fields).filter(([name, field]) => before.snapshot.get(name) !== field);
    if (changed.length === 0) return;
    this.writes.push((commit) => commit.update(document, Object.fromEntries(changed), versionOf(before)));
  }

  /** Requires a document to be as it was read. Firestore keeps its version, since nothing changes. */
  confirm(before: Doc<unknown>): void {
    const { ref } = before.snapshot;
    this.writes.push((commit) =>
      commit.update(ref, { json: before.snapshot.get("json") }, versionOf(before)),
    );
  }

  remove(before: Doc<unknown>): void {
    this.writes.push((commit) => commit.delete(before.snapshot.ref, versionOf(before)));
  }

  /** Writes the document without checking its current version. A null value deletes it. */
  overwrite<Value extends object>(table: Table<Value>, id: string, value: Value | null): void {
    const document = table.collection.doc(id);
    this.writes.push((commit) =>
      value ? commit.set(document, table.encode(id, value)) : commit.delete(document),
    );
  }
}
