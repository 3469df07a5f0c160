import { Connection } from "./connection.ts";
import { setDeadline } from "./deadline.ts";
import type { Endpoint } from "./endpoint.ts";
import { unavailable } from "./failures.ts";

/** Firewalls forget quiet connections without a word, so one that sat this long is not trusted. */
const MAX_IDLE_MS = 60_000;
const CLOSE_GRACE_MS = 2000;

/**
 * Lends a few connections, first come, first served. The driver's own pool cannot end a silent
 * connection, nor tell a wait behind other work from an outage.
 */
export class Connections {
  readonly #endpoint: Endpoint;
  readonly #size: number;
  readonly #timeoutMs: number;
  readonly #busy = new Set<Connection>();
  readonly #idle: { connection: Connection; since: number }[] = [];
  readonly #waiting = new Set<() => void>();
  #turnsTaken = 0;
  #closed = false;
  #onDrained: (() => void) | undefined;

  constructor(endpoint: Endpoint, size: number, timeoutMs: number) {
    this.#endpoint = endpoint;
    this.#size = size;
    this.#timeoutMs = timeoutMs;
  }

  async take(): Promise<Connection> {
    if (this.#turnsTaken < this.#size) this.#turnsTaken++;
    else await this.#awaitTurn();
    try {
      this.#checkOpen();
      return this.#reuse() ?? (await this.#open());
    } catch (error) {
      this.#passTurn();
      throw error;
    }
  }

  giveBack(connection: Connection): void {
    this.#busy.delete(connection);
    if (connection.failure) {
      // Whatever broke this one has probably broken the others.
      this.#closeIdle();
    } else {
      connection.setIdle(true);
      this.#idle.push({ connection, since: performance.now() });
    }
    this.#passTurn();
  }

  /** Gives work in progress a moment to finish, then cuts it off. */
  async close(): Promise<void> {
    this.#closed = true;
    if (this.#turnsTaken > 0) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, CLOSE_GRACE_MS);
        this.#onDrained = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    for (const connection of this.#busy) connection.close();
    this.#closeIdle();
  }

  #reuse(): Connection | undefined {
    for (let entry = this.#idle.pop(); entry; entry = this.#idle.pop()) {
      const { connection, since } = entry;
      if (performance.now() - since > MAX_IDLE_MS) connection.close();
      if (connection.failure) continue;
      connection.setIdle(false);
      this.#busy.add(connection);
      return connection;
    }
    return undefined;
  }

  async #open(): Promise<Connection> {
    const connection = new Connection(this.#endpoint, await this.#endpoint.newClient());
    this.#checkOpen();
    this.#busy.add(connection);
    try {
      await connection.open(this.#timeoutMs);
      return connection;
    } catch (error) {
      this.#busy.delete(connection);
      connection.close();
      throw error;
    }
  }

  #awaitTurn(): Promise<void> {
    return new Promise((resolve, reject) => {
      const clearDeadline = setDeadline(this.#endpoint, undefined, this.#timeoutMs, () => {
        this.#waiting.delete(wake);
        reject(unavailable(this.#endpoint.place, `no free connection within ${this.#timeoutMs / 1000} s`));
      });
      const wake = (): void => {
        clearDeadline();
        resolve();
      };
      this.#waiting.add(wake);
    });
  }

  #passTurn(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else if (--this.#turnsTaken === 0) {
      this.#onDrained?.();
    }
  }

  #closeIdle(): void {
    for (const { connection } of this.#idle.splice(0)) connection.close();
  }

  #checkOpen(): void {
    if (this.#closed) throw unavailable(this.#endpoint.place, "this process has closed it");
  }
}
