import pg from "pg";
import { systemClock } from "../../support/clock.ts";
import { IchidoError } from "../../support/errors.ts";
import { within } from "../../support/within.ts";
import { Connection } from "./connection.ts";
import type { Endpoint } from "./endpoint.ts";
import { unavailable } from "./errors.ts";

/** Firewalls drop idle connections without telling either side. */
const MAX_IDLE_MS = 60_000;
const CLOSE_GRACE_MS = 2000;

type PooledConnection = Connection & pg.PoolClient;

/**
 * A `pg.Pool`, with what it lacks: it keeps waiting while the embedded ledger is only busy, drops its
 * idle connections when one fails, and can be closed on a network that does not answer.
 */
export class ConnectionPool {
  readonly #endpoint: Endpoint;
  readonly #size: number;
  readonly #timeoutMs: number;
  readonly #pool: pg.Pool;
  readonly #all = new Set<Connection>();
  readonly #idle = new WeakSet<pg.ClientBase>();
  /** Rejects each wait for a connection. The pool's own `end` leaves them pending. */
  readonly #waits = new Set<(error: Error) => void>();
  #config: pg.ClientConfig = {};
  #nextConfig: Promise<pg.ClientConfig> | undefined;

  constructor(endpoint: Endpoint, size: number, timeoutMs: number) {
    this.#endpoint = endpoint;
    this.#size = size;
    this.#timeoutMs = timeoutMs;
    const owner = this;
    this.#pool = new pg.Pool({
      max: size,
      connectionTimeoutMillis: timeoutMs,
      idleTimeoutMillis: MAX_IDLE_MS,
      allowExitOnIdle: true,
      Client: class extends Connection {
        constructor() {
          super(endpoint, owner.#config);
          owner.#all.add(this.once("end", () => owner.#all.delete(this)));
        }
      },
    });
    this.#pool.on("release", (_error, connection) => this.#idle.add(connection));
    this.#pool.on("acquire", (connection) => this.#idle.delete(connection));
    // An idle connection broke, and the pool has dropped it. No caller is affected.
    this.#pool.on("error", () => undefined);
  }

  async acquire(): Promise<Connection> {
    const started = performance.now();
    while (!this.#pool.ending) {
      if (this.#pool.idleCount === 0 && this.#pool.totalCount < this.#size) await this.#loadConfig();
      const connection = await this.#connect().catch((error) => this.#throwUnlessQueued(error, started));
      if (connection && !connection.failure) return connection;
      connection?.release(true);
    }
    throw this.#closedError();
  }

  release(connection: Connection): void {
    // Whatever broke this one has probably broken the others.
    if (connection.failure) for (const other of this.#all) if (this.#idle.has(other)) other.close();
    (connection as PooledConnection).release(connection.failure);
  }

  /** Gives work in progress a moment to finish, then ends it. */
  async close(): Promise<void> {
    if (!this.#pool.ending) await within(systemClock, CLOSE_GRACE_MS, this.#pool.end());
    for (const reject of this.#waits) reject(this.#closedError());
    for (const connection of this.#all) connection.close();
  }

  /** The pool makes its clients synchronously, so their settings are read beforehand. */
  async #loadConfig(): Promise<void> {
    this.#nextConfig ??= this.#endpoint.clientConfig().finally(() => {
      this.#nextConfig = undefined;
    });
    this.#config = await this.#nextConfig;
  }

  #connect(): Promise<PooledConnection> {
    return new Promise((resolve, reject) => {
      if (this.#pool.ending) return reject(this.#closedError());
      this.#waits.add(reject);
      this.#pool.connect((error, connection) => {
        this.#waits.delete(reject);
        if (error) reject(error);
        else resolve(connection as PooledConnection);
      });
    });
  }

  /** A connection fails with an IchidoError, so any other error is the pool's timeout. */
  async #throwUnlessQueued(error: Error, started: number): Promise<undefined> {
    if (error instanceof IchidoError) throw error;
    if ((await this.#endpoint.queuedMs(performance.now() - started)) > 0) return;
    const missing = error.cause ? "answer" : "free connection";
    throw unavailable(this.#endpoint.label, `no ${missing} within ${this.#timeoutMs / 1000} s`);
  }

  #closedError(): IchidoError {
    return unavailable(this.#endpoint.label, "this process has closed it");
  }
}
