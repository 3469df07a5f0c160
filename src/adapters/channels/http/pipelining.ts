import type { ChannelContext } from "../../../domain/channels/channel.ts";
import type { Outcome } from "../../../domain/channels/outcome.ts";
import type { Clock } from "../../../support/clock.ts";
import type { HttpRequest, HttpResult, PipeliningClient } from "./client.ts";
import { PIPELINE_DEPTH, PipelineGate } from "./pipeline-gate.ts";
import { isAccepted, outcomesOfPipeline, outcomesOfRepeats } from "./pipeline-outcomes.ts";

interface Call {
  request: HttpRequest;
  onOutcome(outcome: Outcome): void;
}

/** Writes requests that start together to one connection (RFC 9112, section 9.3.2), while the gate allows it. */
export class Pipelining {
  readonly #client: PipeliningClient;
  readonly #read: (result: HttpResult) => Outcome;
  readonly #clock: Clock;
  readonly #timeoutMs: number;
  readonly #gate: PipelineGate;
  #gathered: Call[] = [];

  constructor(
    client: PipeliningClient,
    read: (result: HttpResult) => Outcome,
    { clock, timeoutMs, concurrency }: ChannelContext,
  ) {
    this.#client = client;
    this.#read = read;
    this.#clock = clock;
    this.#timeoutMs = timeoutMs;
    this.#gate = new PipelineGate(concurrency);
  }

  send(request: HttpRequest, onOutcome: Call["onOutcome"]): void {
    if (this.#gathered.push({ request, onOutcome }) === 1) queueMicrotask(this.#sendGathered);
  }

  readonly #sendGathered = (): void => {
    const calls = this.#gathered;
    this.#gathered = [];
    const now = this.#clock.elapsed();
    while (calls.length >= PIPELINE_DEPTH && this.#gate.admits(now) && this.#client.canPipeline())
      this.#pipeline(calls.splice(0, PIPELINE_DEPTH), now);
    for (const { request, onOutcome } of calls) {
      this.#client.dispatch(request, (result) => {
        const outcome = this.#read(result);
        this.#gate.answeredAlone(isAccepted(outcome), this.#clock.elapsed());
        onOutcome(outcome);
      });
    }
  };

  #pipeline(calls: readonly Call[], startedAt: number): void {
    const requests = calls.map(({ request }) => request);
    const finish = (outcomes: readonly Outcome[]): void => {
      for (const [at, { onOutcome }] of calls.entries()) onOutcome(outcomes[at] as Outcome);
    };
    this.#gate.pipelineStarted();
    this.#client.pipeline(requests, (results, spreadMs) => {
      const now = this.#clock.elapsed();
      const leftMs = startedAt + this.#timeoutMs - now;
      const answers = results.map(this.#read);
      this.#gate.pipelineEnded(answers.every(isAccepted), { startedAt, spreadMs }, now);
      const outcomes = outcomesOfPipeline(answers, { timeIsUp: leftMs <= 0 });
      if (outcomes) finish(outcomes);
      // Not at once: undici is still reading this connection, and would take a surplus reply for a repeat's.
      else queueMicrotask(() => void this.#repeatAlone(requests, answers, leftMs).then(finish));
    });
  }

  /** The repeats are part of the same attempt, and have only what is left of its time. */
  async #repeatAlone(
    requests: readonly HttpRequest[],
    firsts: readonly Outcome[],
    leftMs: number,
  ): Promise<Outcome[]> {
    const results = await Promise.all(requests.map((request) => this.#client.exchange(request, leftMs)));
    return outcomesOfRepeats(firsts, results.map(this.#read));
  }
}
