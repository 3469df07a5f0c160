/** Makes this process's transactions queue for a document, where they would otherwise undo each other's work. */
export class Locks {
  readonly #last = new Map<string, Promise<void>>();

  /** Joins every key's queue at once, so two callers cannot each hold a part. Returns the release. */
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
