/** Keeps a request below Pub/Sub's 512 kB. */
const IDS_PER_REQUEST = 2000;

/** Sends ack ids one request at a time. Those that arrive meanwhile form the next. */
export class AckQueue {
  readonly #send: (ackIds: string[]) => Promise<void>;
  readonly #waiting: string[] = [];
  #sending: Promise<void> | undefined;

  /** `send` must not throw. */
  constructor(send: (ackIds: string[]) => Promise<void>) {
    this.#send = send;
  }

  add(ackIds: Iterable<string>): void {
    for (const ackId of ackIds) this.#waiting.push(ackId);
    if (this.#waiting.length > 0) this.#sending ??= this.#drain();
  }

  async flushed(): Promise<void> {
    await this.#sending;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) await this.#send(this.#waiting.splice(0, IDS_PER_REQUEST));
    this.#sending = undefined;
  }
}
