import type { Outcome } from "../../../domain/channels/outcome.ts";
import type { Clock } from "../../../support/clock.ts";
import type { HttpRequest, HttpResult, OnResults, PipeliningClient } from "./client.ts";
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
  readonly #gate: PipelineGate;
  #gathered: Call[] = [];

  constructor(client: PipeliningClient, read: (result: HttpResult) => Outcome) {
    this.#client = client;
    this.#read = read;
    this.#clock = client.context.clock;
    this.#gate = new PipelineGate(client.context.concurrency);
  }

  send(request: HttpRequest, onOutcome: Call["onOutcome"]): void {
    if (this.#gathered.push({ request, onOutcome }) > 1) return;
    // The time counts from here, so a process that is frozen in between writes nothing late.
    const deadline = this.#clock.elapsed() + this.#client.context.timeoutMs;
    queueMicrotask(() => this.#sendGathered(deadline));
  }

  #sendGathered(deadline: number): void {
    const calls = this.#gathered;
    this.#gathered = [];
    while (
      calls.length >= PIPELINE_DEPTH &&
      this.#gate.admits(this.#clock.elapsed()) &&
      this.#client.canPipeline()
    )
      this.#pipeline(calls.splice(0, PIPELINE_DEPTH), deadline);
    for (const { request, onOutcome } of calls) {
      const onResult = (result: HttpResult): void => {
        const outcome = this.#read(result);
        this.#gate.answeredAlone(isAccepted(outcome), this.#clock.elapsed());
        onOutcome(outcome);
      };
      this.#client.dispatch(request, onResult, deadline - this.#clock.elapsed());
    }
  }

  #pipeline(calls: readonly Call[], deadline: number): void {
    const startedAt = this.#clock.elapsed();
    const requests = calls.map(({ request }) => request);
    const finish = (outcomes: readonly Outcome[]): void => {
      for (const [at, { onOutcome }] of calls.entries()) onOutcome(outcomes[at] as Outcome);
    };
    const onResults: OnResults = (results, spreadMs) => {
      const now = this.#clock.elapsed();
      const answers = results.map(this.#read);
      this.#gate.pipelineEnded(answers.every(isAccepted), { startedAt, spreadMs }, now);
      const outcomes = outcomesOfPipeline(answers, { timeIsUp: now >= deadline });
      if (outcomes) finish(outcomes);
      // Not at once: undici is still reading this connection, and would take a surplus reply for a repeat's.
      else queueMicrotask(() => void this.#repeatAlone(requests, answers, deadline).then(finish));
    };
    this.#gate.pipelineStarted();
    this.#client.pipeline(requests, onResults, deadline - startedAt);
  }

  /** The repeats are part of the same attempt, and have only what is left of its time. */
  async #repeatAlone(
    requests: readonly HttpRequest[],
    firsts: readonly Outcome[],
    deadline: number,
  ): Promise<Outcome[]> {
    const results = await Promise.all(
      requests.map((request) => this.#client.exchange(request, deadline - this.#clock.elapsed())),
    );
    return outcomesOfRepeats(firsts, results.map(this.#read));
  }
}
