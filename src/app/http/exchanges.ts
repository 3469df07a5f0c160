import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Clock } from "../../support/clock.ts";
import { Problem, stoppingProblem } from "./problem.ts";

/** How long a body may take to arrive, unless it is an upload. */
const BODY_MS = 10_000;
/** How long an upload or a download may make no progress because of the client. */
const SILENCE_MS = 30_000;
const SWEEP_MS = 1000;

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  startedAt: number;
  movedAt: number;
  bytes: number;
}

export const tooSlow = (): Problem => new Problem(408, "too_slow", "The request took too long to arrive.");

const uploads = new WeakSet<IncomingMessage>();

/** Lifts the time limit on a request's body, as long as data keeps arriving. */
export function allowSlowBody(request: IncomingMessage): void {
  uploads.add(request);
}

/** Tracks the requests in progress. It ends one whose client is too slow, but never one that waits for the server. */
export class Exchanges {
  readonly #clock: Clock;
  readonly #active = new Set<Exchange>();
  #onIdle: (() => void) | undefined;
  #cancelSweep: () => void;

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#cancelSweep = clock.after(SWEEP_MS, () => this.#sweep());
  }

  async track(request: IncomingMessage, response: ServerResponse, handled: Promise<void>): Promise<void> {
    const startedAt = this.#clock.elapsed();
    const exchange = { request, response, startedAt, movedAt: startedAt, bytes: 0 };
    this.#active.add(exchange);
    // Wait for both, because either the handler or the response may finish last.
    await Promise.all([handled, new Promise((resolve) => response.on("close", resolve))]);
    this.#finish(exchange);
  }

  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.#active.size === 0) resolve();
    });
  }

  /** Ends the uploads and downloads that are still going. */
  cutTransfers(): void {
    for (const { request, response } of this.#active) {
      if (!request.complete || response.headersSent)
        cut(request.socket, stoppingProblem(), response.headersSent);
    }
  }

  /** Ends a connection whose next request cannot be read. */
  refuse(socket: Duplex, problem: Problem): void {
    // Send no error if an earlier request is unanswered. The client would take it as the response to that
    // request, which may have succeeded.
    const owesAnswer = ({ request, response }: Exchange): boolean =>
      request.socket === socket && !response.writableFinished && (request.complete || response.headersSent);
    cut(socket, problem, [...this.#active].some(owesAnswer));
  }

  close(): void {
    this.#cancelSweep();
  }

  #finish(exchange: Exchange): void {
    this.#active.delete(exchange);
    if (this.#active.size === 0) this.#onIdle?.();
  }

  #sweep(): void {
    const now = this.#clock.elapsed();
    for (const exchange of this.#active) {
      const { request, response } = exchange;
      const { socket } = request;
      // Node never closes a reply that was queued behind another on a connection that has gone.
      if (socket.destroyed && response.writableEnded) this.#finish(exchange);

      const awaitsBody = !request.complete && request.readableLength === 0;
      const bytes = socket.bytesRead + socket.bytesWritten;
      if (bytes !== exchange.bytes || !(awaitsBody || response.writableLength > 0)) exchange.movedAt = now;
      exchange.bytes = bytes;
      const overdue = awaitsBody && !uploads.has(request) && now - exchange.startedAt > BODY_MS;
      if (overdue || now - exchange.movedAt > SILENCE_MS) {
        cut(request.socket, tooSlow(), response.headersSent);
      }
    }
    this.#cancelSweep = this.#clock.after(SWEEP_MS, () => this.#sweep());
  }
}

function cut(socket: Duplex, problem: Problem, silently: boolean): void {
  // Write directly to the socket, because a handler may still be using the response.
  if (!silently && socket.writable) socket.write(problem.wire);
  socket.destroy();
}
