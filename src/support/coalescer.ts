import { slices } from "./collections.ts";

interface Waiter<Item, Answer> {
  items: readonly Item[];
  resolve(answers: Answer[]): void;
  reject(error: unknown): void;
}

/** Returns an answer for each item, in order. It throws only for an outage, which also fails all waiting items. */
export type BatchWork<Item, Answer> = (items: Item[], bulk: boolean) => Promise<Answer[]>;

/**
 * Works on one batch at a time, and whatever arrives meanwhile forms the next. So there is no timer:
 * a lone item starts at once, and batches grow with the load.
 */
export class Coalescer<Item, Answer> {
  readonly #largest: number;
  readonly #work: BatchWork<Item, Answer>;
  readonly #urgent: Waiter<Item, Answer>[] = [];
  readonly #bulk: Waiter<Item, Answer>[] = [];
  #busy = false;

  constructor(largest: number, work: BatchWork<Item, Answer>) {
    this.#largest = largest;
    this.#work = work;
  }

  async add(item: Item, bulk: boolean): Promise<Answer> {
    return (await this.#queue([item], bulk))[0] as Answer;
  }

  async addAll(items: readonly Item[], bulk: boolean): Promise<Answer[]> {
    return (await Promise.all(slices(items, this.#largest).map((some) => this.#queue(some, bulk)))).flat();
  }

  #queue(items: readonly Item[], bulk: boolean): Promise<Answer[]> {
    if (!this.#busy) {
      this.#busy = true;
      queueMicrotask(() => void this.#drain());
    }
    return new Promise((resolve, reject) => {
      (bulk ? this.#bulk : this.#urgent).push({ items, resolve, reject });
    });
  }

  async #drain(): Promise<void> {
    let bulk = true;
    while (this.#urgent.length + this.#bulk.length > 0) {
      // Urgent items go first; while both kinds wait they take turns, so that neither starves.
      bulk = this.#urgent.length === 0 || (!bulk && this.#bulk.length > 0);
      const batch = this.#takeBatch(bulk ? this.#bulk : this.#urgent);
      try {
        const answers = await this.#work(([] as Item[]).concat(...batch.map(({ items }) => items)), bulk);
        let start = 0;
        for (const { items, resolve } of batch) {
          resolve(answers.slice(start, start + items.length));
          start += items.length;
        }
      } catch (error) {
        for (const { reject } of batch.concat(this.#urgent.splice(0), this.#bulk.splice(0))) reject(error);
      }
    }
    this.#busy = false;
  }

  #takeBatch(waiters: Waiter<Item, Answer>[]): Waiter<Item, Answer>[] {
    let size = 0;
    const firstLeft = waiters.findIndex(({ items }) => {
      size += items.length;
      return size > this.#largest;
    });
    return waiters.splice(0, firstLeft < 0 ? waiters.length : firstLeft);
  }
}
