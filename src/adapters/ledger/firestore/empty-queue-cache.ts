/** How long an empty result is cached. An idle worker may take this long to see work that another process added. */
const CACHE_MS = 1000;

/** An idle worker asks for work ten times a second, and every read is billed. This remembers that there was none. */
export class EmptyQueueCache {
  #entries = new Map<string, { since: number; until: number }>();

  isEmpty(key: string, now: number): boolean {
    const entry = this.#entries.get(key);
    return entry !== undefined && now < entry.until && performance.now() - entry.since < CACHE_MS;
  }

  /**
   * Call this before the query. The returned function records that nothing is due before `until`. It has no
   * effect if `clear` was called in between.
   */
  watch(key: string): (until?: number) => void {
    const [entries, since] = [this.#entries, performance.now()];
    return (until = Number.POSITIVE_INFINITY) => void entries.set(key, { since, until });
  }

  /** Call this when this process has changed something that may create work. */
  clear(): void {
    this.#entries = new Map();
  }
}
