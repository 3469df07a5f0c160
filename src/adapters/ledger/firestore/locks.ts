/** Makes this process's transactions on one document run one at a time, so that they do not conflict and retry. */
export class Locks {
  readonly #last = new Map<string, Promise<void>>();

  /** Queues for all keys in one step, so that two callers cannot deadlock. Returns a function that releases them. */
  async take(keys: readonly string[]): Promise<() => void> {
    const ahead = new Set(keys.map((key) => this.#last.get(key)));
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    for (const key of keys) this.#last.set(key, released);
    await Promise.all(ahead);
    return () => {
      for (const key of keys) if (this.#last.get(key) === released) this.#last.delete(key);
      release();
    };
  }
}
