import type { Clock } from "../../../support/clock.ts";
import type { HttpClient, HttpContext, HttpRequest, HttpResult, OnResult } from "./client.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import { PIPELINE_DEPTH, PipelineGate } from "./pipeline-gate.ts";
import { succeeded } from "./replies.ts";

interface Call {
  request: HttpRequest;
  onResult: OnResult;
}

const isAccepted = (result: HttpResult): boolean => result.kind === "reply" && succeeded(result);

/**
 * Writes requests that start together to one connection (RFC 9112, section 9.3.2).
 *
 * Only their order ties replies to requests, and some servers get the order wrong. So a pipeline's replies are
 * believed only if all of them are 2xx. Otherwise each request is sent again alone.
 */
export class PipeliningClient implements HttpClient {
  readonly #pool: ConnectionPool;
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  readonly #gate: PipelineGate;
  #gathered: Call[] = [];

  constructor(pool: ConnectionPool, { clock, timeoutMs, concurrency }: HttpContext) {
    this.#gate = new PipelineGate(concurrency);
    this.#pool = pool;
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
  }

  exchange(request: HttpRequest, timeoutMs?: number): Promise<HttpResult> {
    return this.#pool.exchange(request, timeoutMs);
  }

  dispatch(request: HttpRequest, onResult: OnResult): void {
    if (this.#gathered.push({ request, onResult }) === 1) queueMicrotask(this.#sendGathered);
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  readonly #sendGathered = (): void => {
    const calls = this.#gathered;
    this.#gathered = [];
    const now = this.#clock.elapsed();
    while (calls.length >= PIPELINE_DEPTH && this.#gate.admits(now))
      this.#pipeline(calls.splice(0, PIPELINE_DEPTH), now);
    for (const { request, onResult } of calls) {
      this.#pool.dispatch(request, (result) => {
        this.#gate.answeredAlone(isAccepted(result), this.#clock.elapsed());
        onResult(result);
      });
    }
  };

  #pipeline(calls: readonly Call[], startedAt: number): void {
    this.#gate.pipelineStarted();
    this.#pool.pipeline(
      calls.map(({ request }) => request),
      (results, spreadMs) => {
        const now = this.#clock.elapsed();
        const accepted = results.every(isAccepted);
        this.#gate.pipelineEnded(accepted, { startedAt, spreadMs }, now);
        for (const [at, call] of calls.entries()) {
          const result = results[at] as HttpResult;
          if (accepted || (result.kind === "failure" && !result.written)) call.onResult(result);
          else this.#repeatAlone(call, result, startedAt + this.#timeoutMs - now);
        }
      },
    );
  }

  /** The first try may have worked, so a refusal is certain only if both tries got it. */
  #repeatAlone({ request, onResult }: Call, first: HttpResult, leftMs: number): void {
    const code = first.kind === "failure" ? first.code : "two tries got different answers";
    const inDoubt: HttpResult = { kind: "failure", written: true, code };
    if (leftMs <= 0) {
      onResult(inDoubt);
      return;
    }
    this.#pool.dispatch(
      request,
      (second) => {
        const agree = first.kind === "reply" && second.kind === "reply" && first.status === second.status;
        onResult(agree || isAccepted(second) ? second : inDoubt);
      },
      leftMs,
    );
  }
}
