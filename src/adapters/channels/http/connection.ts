import type { Socket } from "node:net";
import { type buildConnector, Client, type Dispatcher } from "undici";
import type { Clock } from "../../../support/clock.ts";
import type { HttpReply, HttpResult, OnResults } from "./client.ts";

/** After this long idle, the server may have closed the connection and we may not have noticed yet. */
const RECHECK_AFTER_IDLE_MS = 5;

class Reply implements HttpReply {
  readonly kind = "reply";
  readonly status: number;
  readonly #headers: Buffer[];
  chunks: Buffer[] = [];
  cutOff = false;

  constructor(status: number, headers: Buffer[]) {
    this.status = status;
    this.#headers = headers;
  }

  header(name: string): string | undefined {
    for (let index = 0; index < this.#headers.length; index += 2) {
      const candidate = this.#headers[index];
      if (candidate?.length === name.length && candidate.toString("latin1").toLowerCase() === name) {
        return this.#headers[index + 1]?.toString("latin1");
      }
    }
    return undefined;
  }

  text(): string {
    return Buffer.concat(this.chunks).toString();
  }
}

export type ConnectionOptions = Client.Options & { connect: buildConnector.connector };

/**
 * One socket that carries one exchange at a time, and knows how far it got. An exchange is one request, or several
 * that are pipelined. After a failure the socket is never used again, so a late event cannot be mistaken for part of
 * another exchange.
 *
 * It is its own undici handler, in the form that leaves headers unparsed until they are needed.
 */
export class Connection implements Dispatcher.DispatchHandler {
  /** When the exchange in flight must end, on the clock's elapsed scale. */
  deadline = Number.POSITIVE_INFINITY;
  readonly #client: Client;
  readonly #clock: Clock;
  readonly #onEnd: (connection: Connection, reusable: boolean) => void;
  #socket: Socket | null = null;
  #exchangesOnSocket = 0;
  #onResults: OnResults | null = null;
  #requests = 0;
  #written = 0;
  #results: HttpResult[] = [];
  #reply: Reply | null = null;
  #firstReplyAt = Number.POSITIVE_INFINITY;
  #lastReplyAt = Number.POSITIVE_INFINITY;

  constructor(
    origin: string,
    options: ConnectionOptions,
    clock: Clock,
    onEnd: (connection: Connection, reusable: boolean) => void,
  ) {
    const connect: buildConnector.connector = (target, done) =>
      options.connect(target, (...connected) => {
        this.#socket = connected[1];
        this.#exchangesOnSocket = 0;
        done(...connected);
      });
    this.#client = new Client(origin, { ...options, connect });
    this.#clock = clock;
    this.#onEnd = onEnd;
  }

  /** undici drops a socket after a reply that nobody asked for, so a server that sends those never gets this far. */
  get isPersistent(): boolean {
    return this.#exchangesOnSocket >= 2 && this.#socket?.destroyed === false;
  }

  dispatch(requests: readonly Dispatcher.DispatchOptions[], timeoutMs: number, onResults: OnResults): void {
    const now = this.#clock.elapsed();
    this.deadline = now + timeoutMs;
    this.#onResults = onResults;
    this.#requests = requests.length;
    this.#written = 0;
    // undici waits for one immediate before it reuses a socket. A second one makes sure
    // that the event loop has polled in between, and so has seen whether the server closed it.
    if (now - this.#lastReplyAt > RECHECK_AFTER_IDLE_MS) setImmediate(() => this.#queue(requests));
    else this.#queue(requests);
  }

  /** Ends the exchange in flight, if any. A status that has arrived still counts; its body does not. */
  fail(code: string): void {
    if (!this.#onResults) return;
    if (this.#reply) this.#results.push(Object.assign(this.#reply, { chunks: [], cutOff: true }));
    while (this.#results.length < this.#requests)
      this.#results.push({ kind: "failure", written: this.#written > 0, code });
    this.#end(this.#onResults, false);
  }

  destroy(): Promise<void> {
    return this.#client.destroy();
  }

  /** undici calls this just before it writes a request's first byte: the last chance to stop it. */
  onConnect(abort: (error?: Error) => void): void {
    // undici queues a request again if it closes the socket for reasons of its own.
    if (this.#written === this.#requests) this.fail("connection closed");
    else if (this.#clock.elapsed() >= this.deadline) this.fail("timeout");

    if (!this.#onResults) abort();
    else if (++this.#written === 1 && this.#requests > 1) this.#writeTogether();
  }

  onHeaders(status: number, headers: Buffer[]): boolean {
    if (status >= 200) this.#reply = new Reply(status, headers);
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#reply?.chunks.push(chunk);
    return true;
  }

  onComplete(): void {
    if (!this.#onResults || !this.#reply) return;
    const replies = this.#results.push(this.#reply);
    this.#reply = null;
    this.#lastReplyAt = this.#clock.elapsed();
    if (replies === 1) this.#firstReplyAt = this.#lastReplyAt;
    if (replies === this.#requests) this.#end(this.#onResults, true);
  }

  onError(error: NodeJS.ErrnoException): void {
    this.fail(error.code === "UND_ERR_SOCKET" ? "connection closed" : (error.code ?? error.name));
  }

  #queue(requests: readonly Dispatcher.DispatchOptions[]): void {
    for (const request of requests) this.#client.dispatch(request, this);
  }

  /** undici would make a system call for each request, and those calls are what pipelining saves. */
  #writeTogether(): void {
    const socket = this.#socket;
    socket?.cork();
    process.nextTick(() => socket?.uncork());
  }

  #end(onResults: OnResults, reusable: boolean): void {
    const results = this.#results;
    this.#onResults = null;
    this.#results = [];
    this.#exchangesOnSocket++;
    this.deadline = Number.POSITIVE_INFINITY;
    this.#onEnd(this, reusable);
    if (reusable) onResults(results, this.#lastReplyAt - this.#firstReplyAt);
    // undici reports a request that it refuses from within `dispatch`.
    else queueMicrotask(() => onResults(results, Number.POSITIVE_INFINITY));
  }
}
