import { setTimeout as sleep } from "node:timers/promises";
import { isUnavailable } from "../../support/errors.ts";
import type { Connection } from "./connection.ts";
import { ConnectionPool } from "./connection-pool.ts";
import type { Database, QueryOptions, Sql } from "./database.ts";
import { type Endpoint, serverEndpoint } from "./endpoint.ts";
import { isTransactionConflict, NothingRanError } from "./errors.ts";

export interface Limits {
  /** The most connections held at once. */
  size: number;
  /** The longest wait for a connection, and for a statement that names no limit of its own. */
  timeoutMs: number;
  /** How long the server lets a transaction sit idle, holding its locks. */
  idleInTransactionMs: number;
}

export const DEFAULT_LIMITS: Limits = { size: 8, timeoutMs: 15_000, idleInTransactionMs: 10_000 };

const MAX_ATTEMPTS = 20;
const MAX_BACKOFF_MS = 50;

/** Connects on first use. Needs no particular schema or server version, so it suits a shop's database too. */
export function connectPostgres(url: string, limits?: Partial<Limits>): Database {
  return new PooledDatabase(serverEndpoint(url), limits);
}

export class PooledDatabase implements Database {
  readonly embedded: boolean;
  readonly #endpoint: Endpoint;
  readonly #connections: ConnectionPool;
  readonly #timeoutMs: number;
  readonly #begin: string;
  #closing: Promise<void> | undefined;

  constructor(endpoint: Endpoint, limits?: Partial<Limits>) {
    const { size, timeoutMs, idleInTransactionMs } = { ...DEFAULT_LIMITS, ...limits };
    this.embedded = endpoint.embedded;
    this.#endpoint = endpoint;
    this.#connections = new ConnectionPool(endpoint, size, timeoutMs);
    this.#timeoutMs = timeoutMs;
    // The embedded backend would not survive this timeout, so its pooler enforces the limit instead.
    this.#begin = endpoint.embedded
      ? "begin"
      : "begin isolation level read committed; set local jit = off; " +
        `set local idle_in_transaction_session_timeout = ${idleInTransactionMs}`;
  }

  query<Row>(text: string, values?: readonly unknown[], options?: QueryOptions): Promise<Row[]> {
    return this.#withRetries((connection) => this.#rows(connection, text, values, options), never);
  }

  read<Row>(text: string, values?: readonly unknown[], options?: QueryOptions): Promise<Row[]> {
    return this.#withRetries((connection) => this.#rows(connection, text, values, options), always);
  }

  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    let begun = false;
    return this.#withRetries(
      async (connection) => {
        await connection.run(this.#begin, undefined, this.#timeoutMs);
        begun = true;
        return this.#runAndCommit(connection, work);
      },
      () => !begun,
    );
  }

  close(): Promise<void> {
    this.#closing ??= this.#connections.close().then(() => this.#endpoint.close());
    return this.#closing;
  }

  /** `repeatable` says whether `use` may have one more try after its connection is lost. */
  async #withRetries<Result>(
    use: (connection: Connection) => Promise<Result>,
    repeatable: () => boolean,
  ): Promise<Result> {
    let reconnected = false;
    for (let attempt = 1; ; attempt++) {
      let connection: Connection | undefined;
      try {
        connection = await this.#connections.acquire();
        return await use(connection);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS) throw error;
        if (!isTransactionConflict(error) && !(error instanceof NothingRanError)) {
          if (reconnected || !connection || !isUnavailable(error) || !repeatable()) throw error;
          reconnected = true;
        }
      } finally {
        if (connection) this.#connections.release(connection);
      }
      await sleep(Math.random() * Math.min(2 ** attempt, MAX_BACKOFF_MS));
    }
  }

  async #runAndCommit<Result>(connection: Connection, work: (sql: Sql) => Promise<Result>): Promise<Result> {
    let ended = false;
    let firstFailure: unknown;
    // A session runs one statement at a time, even if `work` starts several.
    let previous: Promise<unknown> = Promise.resolve();
    const sql: Sql = {
      query: <Row>(text: string, values?: readonly unknown[], options?: QueryOptions): Promise<Row[]> => {
        if (ended) return Promise.reject(new Error("This transaction has ended"));
        const rows = previous.then(() => this.#rows<Row>(connection, text, values, options));
        previous = rows.catch((error) => {
          firstFailure ??= error;
        });
        return rows;
      },
    };
    const end = async (verb: string): Promise<string> => {
      ended = true;
      await previous;
      return (await connection.run(verb, undefined, this.#timeoutMs)).command;
    };

    let result: Result;
    try {
      result = await work(sql);
    } catch (error) {
      // Closing the connection rolls back just as well, and `error` is the one worth reporting.
      await end("rollback").catch(() => connection.close());
      throw error;
    }
    // PostgreSQL answers the commit of a failed transaction with a rollback, and no error.
    if ((await end("commit")) !== "COMMIT") throw firstFailure;
    return result;
  }

  async #rows<Row>(
    connection: Connection,
    text: string,
    values: readonly unknown[] | undefined,
    options: QueryOptions | undefined,
  ): Promise<Row[]> {
    return (await connection.run(text, values, options?.timeoutMs ?? this.#timeoutMs)).rows;
  }
}

const always = (): boolean => true;
const never = (): boolean => false;
