export interface Running {
  /** The session whose statement the backend is running, or 0. */
  session: number;
  forMs: number;
}

/**
 * What the backend's thread is doing. It is in shared memory, because the thread cannot answer during a
 * statement.
 */
export class Activity {
  readonly memory: SharedArrayBuffer;
  readonly #cells: BigInt64Array;

  constructor(memory = new SharedArrayBuffer(16)) {
    this.memory = memory;
    this.#cells = new BigInt64Array(memory);
  }

  set(session: number): void {
    Atomics.store(this.#cells, 1, process.hrtime.bigint());
    Atomics.store(this.#cells, 0, BigInt(session));
  }

  get(): Running {
    const session = Number(Atomics.load(this.#cells, 0));
    const since = Atomics.load(this.#cells, 1);
    return { session, forMs: Number(process.hrtime.bigint() - since) / 1e6 };
  }
}
