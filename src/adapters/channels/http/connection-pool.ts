import { buildConnector, type Client, type Dispatcher } from "undici";
import type { Clock } from "../../../support/clock.ts";
import type {
  HttpClient,
  HttpContext,
  HttpFailure,
  HttpRequest,
  HttpResult,
  OnResult,
  OnResults,
  PipeliningClient,
} from "./client.ts";
import { Connection, type ConnectionOptions } from "./connection.ts";

const CLIENT_OPTIONS = {
  // The pool's one timer does the work of these two.
  headersTimeout: 0,
  bodyTimeout: 0,
  // If the server closes an idle connection just as a request is sent, the outcome is unknown. So we
  // close it first: after a second, or two seconds before the time that the server announces.
  keepAliveTimeout: 1000,
  keepAliveTimeoutThreshold: 2000,
  keepAliveMaxTimeout: 30_000,
} satisfies Client.Options;

const CLOSED: HttpFailure = { kind: "failure", written: false, code: "channel closed" };

/**
 * One undici Client for each exchange in flight, so nothing queues: the caller limits concurrency.
 * undici's own Pool searches all its clients for a free one. In `npm run bench -- send`, that costs
 * 4 µs more CPU for each member with 256 requests in flight, and 9 µs with 1,000.
 */
export class ConnectionPool implements HttpClient, PipeliningClient {
  readonly context: HttpContext;
  readonly pipelining: PipeliningClient | undefined;
  readonly #origin: string;
  readonly #clock: Clock;
  readonly #options: ConnectionOptions;
  readonly #all = new Set<Connection>();
  readonly #idle: Connection[] = [];
  /** One timer, set for the earliest deadline, serves all requests. */
  #cancelTimer: (() => void) | null = null;
  #timerAt = Number.POSITIVE_INFINITY;
  #closed = false;

  constructor(origin: string, context: HttpContext) {
    const { timeoutMs, clock, mostReplyBytes = 64 * 1024, pipelineDepth = 1 } = context;
    this.context = context;
    this.pipelining = pipelineDepth > 1 ? this : undefined;
    this.#origin = origin;
    this.#clock = clock;
    // Sharing the connector shares TLS sessions, which makes reconnecting cheap.
    this.#options = {
      ...CLIENT_OPTIONS,
      pipelining: pipelineDepth,
      maxResponseSize: mostReplyBytes,
      connect: buildConnector({ timeout: timeoutMs }),
    };
  }

  exchange(request: HttpRequest, timeoutMs?: number): Promise<HttpResult> {
    return new Promise((resolve) => this.dispatch(request, resolve, timeoutMs));
  }

  dispatch(request: HttpRequest, onResult: OnResult, timeoutMs = this.context.timeoutMs): void {
    this.#send([request], timeoutMs, (results) => onResult(results[0] as HttpResult));
  }

  canPipeline(): boolean {
    return this.#idle.at(-1)?.isPersistent ?? false;
  }

  pipeline(requests: readonly HttpRequest[], onResults: OnResults, timeoutMs: number): void {
    this.#send(
      requests.map(({ method, path, headers, body }) => ({
        method,
        path,
        headers,
        body,
        idempotent: true,
        blocking: false,
      })),
      timeoutMs,
      onResults,
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#cancelTimer?.();
    const connections = [...this.#all];
    for (const connection of connections) connection.fail(CLOSED.code);
    await Promise.all(connections.map((connection) => connection.destroy()));
  }

  #send(requests: readonly Dispatcher.DispatchOptions[], timeoutMs: number, onResults: OnResults): void {
    if (this.#closed) {
      queueMicrotask(() =>
        onResults(
          requests.map(() => CLOSED),
          Number.POSITIVE_INFINITY,
        ),
      );
      return;
    }
    const connection = this.#idle.pop() ?? this.#connect();
    connection.dispatch(requests, timeoutMs, onResults);
    this.#setTimerFor(connection.deadline);
  }

  #connect(): Connection {
    const connection = new Connection(this.#origin, this.#options, this.#clock, this.#release);
    this.#all.add(connection);
    return connection;
  }

  readonly #release = (connection: Connection, reusable: boolean): void => {
    if (reusable) {
      this.#idle.push(connection);
      return;
    }
    this.#all.delete(connection);
    // Not at once: undici may be in the middle of the call that reported the failure.
    queueMicrotask(() => void connection.destroy());
  };

  #setTimerFor(deadline: number): void {
    if (deadline >= this.#timerAt) return;
    this.#cancelTimer?.();
    this.#timerAt = deadline;
    this.#cancelTimer = this.#clock.after(Math.max(1, Math.ceil(deadline - this.#clock.elapsed())), () => {
      const firedAt = this.#clock.elapsed();
      // If this process was stalled, replies may be waiting unread. Let them be read first.
      setImmediate(() => this.#expire(firedAt));
    });
  }

  #expire(dueBy: number): void {
    let next = Number.POSITIVE_INFINITY;
    for (const connection of this.#all) {
      if (connection.deadline <= dueBy) connection.fail("timeout");
      else next = Math.min(next, connection.deadline);
    }
    this.#timerAt = Number.POSITIVE_INFINITY;
    this.#setTimerFor(next);
  }
}
