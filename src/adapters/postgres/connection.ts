import type { Socket } from "node:net";
import type pg from "pg";
import { type IchidoError, isUnavailable } from "../../support/errors.ts";
import { setDeadline } from "./deadline.ts";
import type { Client, Endpoint } from "./endpoint.ts";
import { connectFailed, connectionLost, statementFailed, unavailable } from "./failures.ts";

/** One session, on which every wait ends and every error is one of ours. */
export class Connection {
  /** Why this connection can no longer be used. */
  failure: IchidoError | undefined;
  readonly #client: Client;
  readonly #endpoint: Endpoint;
  #interrupt: ((failure: IchidoError) => void) | undefined;

  constructor(endpoint: Endpoint, client: Client) {
    this.#endpoint = endpoint;
    this.#client = client;
    client.on("error", (error) => this.#fail(connectionLost(endpoint.place, error)));
  }

  open(timeoutMs: number): Promise<void> {
    return this.#await(timeoutMs, (resolve, reject) => {
      this.#client.connect((error: Error | null) => {
        if (error) reject(connectFailed(this.#endpoint, error));
        else resolve();
      });
    });
  }

  /** Text without values may hold several statements; the result is the last one's. */
  run(text: string, values: readonly unknown[] | undefined, timeoutMs: number): Promise<pg.QueryResult> {
    return this.#await(timeoutMs, (resolve, reject) => {
      this.#client.query(text, values as unknown[], (error, result) => {
        if (!error) return resolve(Array.isArray(result) ? result.at(-1) : result);
        const failure = statementFailed(this.#endpoint.place, error);
        if (isUnavailable(failure)) this.#fail(failure);
        else reject(failure);
      });
    });
  }

  /** An idle connection must not keep the process alive. */
  setIdle(idle: boolean): void {
    if (idle) this.#socket.unref();
    else this.#socket.ref();
  }

  /** Says goodbye, but does not wait for an answer that may never come. */
  close(): void {
    if (this.failure) return;
    if (!this.#interrupt) this.#client.connection.end();
    this.#fail(unavailable(this.#endpoint.place, "the connection was closed"));
  }

  get #socket(): Socket {
    return this.#client.connection.stream as Socket;
  }

  #fail(failure: IchidoError): void {
    this.failure ??= failure;
    this.#interrupt?.(this.failure);
    this.#socket.destroy();
  }

  #await<Result>(
    timeoutMs: number,
    start: (resolve: (result: Result) => void, reject: (error: Error) => void) => void,
  ): Promise<Result> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      const clearDeadline = setDeadline(this.#endpoint, this.#client, timeoutMs, () => {
        this.#endpoint.cancel(this.#client);
        this.#fail(unavailable(this.#endpoint.place, `no answer within ${timeoutMs / 1000} s`));
      });
      const finish = (): void => {
        clearDeadline();
        this.#interrupt = undefined;
      };
      const fail = (error: Error): void => {
        finish();
        reject(error);
      };
      this.#interrupt = fail;
      start((result) => {
        finish();
        resolve(result);
      }, fail);
    });
  }
}
