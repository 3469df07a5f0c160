/** So another process's work may wait this long before an idle worker sees it. */
const LULL_MS = 1000;

/** An idle worker asks for work ten times a second, and every read is billed. This remembers that there was none. */
export class EmptyQueueCache {
  #emptyQueues = new Map<string, { since: number; until: number }>();

  isQuiet(key: string, now: number): boolean {
    const lull = this.#emptyQueues.get(key);
    return lull !== undefined && now < lull.until && performance.now() - lull.since < LULL_MS;
  }

  /** Call it before looking. The result records that nothing is due before `until`, unless `end` came between. */
  watch(key: string): (until?: number) => void {
    const [emptyQueues, since] = [this.#emptyQueues, performance.now()];
    return (until = Number.POSITIVE_INFINITY) => void emptyQueues.set(key, { since, until });
  }

  /** This process has changed something that may make work. */
  end(): void {
    this.#emptyQueues = new Map();
  }
}
