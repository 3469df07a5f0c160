/** How many requests share a connection. Twice as many gain about 1% in `npm run bench -- send`. */
export const PIPELINE_DEPTH = 16;

/** The pace is judged in stretches of at most this long. */
const STRETCH_MS = 200;
/** Pipelining saves only CPU time, which matters from 2,500 requests a second on. */
const FEWEST_IN_STRETCH = 500;
/** A pipeline holds all its places until its last reply. That may add this share to the wait for the first. */
const BEARABLE_SPREAD = 0.25;
/** This process makes some spread too, whenever other work comes between two replies. */
const MOST_CREDIT_MS = 100;

/**
 * Decides when requests may be pipelined: while the receiver accepts every request at a high pace, and does not
 * make those on one connection wait for each other. Times are on the clock's elapsed scale.
 */
export class PipelineGate {
  readonly #stretchSize: number;
  #stretchEndsAt = Number.NEGATIVE_INFINITY;
  #acceptedInStretch = 0;
  #stretches = 0;
  /** It doubles after each bad pipeline, so a receiver that cannot take them meets very few. */
  #stretchesNeeded = 1;
  #failedAt = Number.NEGATIVE_INFINITY;
  #inFlight = 0;
  /** It starts at one, and grows with each good pipeline. */
  #mostInFlight = 1;
  #creditMs = MOST_CREDIT_MS;

  constructor(concurrency: number) {
    // Replies then take 100 ms at most, on average. So even a receiver that works through a pipeline in turn ends it soon.
    this.#stretchSize = Math.max(FEWEST_IN_STRETCH, 2 * concurrency);
  }

  admits(now: number): boolean {
    if (now > this.#stretchEndsAt) this.#startOver(now);
    return this.#isOpen && this.#inFlight < this.#mostInFlight;
  }

  answeredAlone(accepted: boolean, now: number): void {
    if (accepted) this.#count(1, now);
    else this.#startOver(now);
  }

  pipelineStarted(): void {
    this.#inFlight++;
  }

  pipelineEnded(
    accepted: boolean,
    { startedAt, spreadMs }: { startedAt: number; spreadMs: number },
    now: number,
  ): void {
    this.#inFlight--;
    const firstReplyMs = now - startedAt - spreadMs;
    this.#creditMs = Math.min(MOST_CREDIT_MS, this.#creditMs + BEARABLE_SPREAD * firstReplyMs - spreadMs);
    if (accepted && this.#creditMs >= 0) {
      if (this.#isOpen) this.#mostInFlight++;
      this.#count(PIPELINE_DEPTH, now);
      return;
    }
    // Pipelines that were in flight together count as one failure.
    if (startedAt >= this.#failedAt) {
      this.#stretchesNeeded *= 2;
      this.#failedAt = now;
    }
    this.#startOver(now);
  }

  get #isOpen(): boolean {
    return this.#stretches >= this.#stretchesNeeded;
  }

  #count(accepted: number, now: number): void {
    if (now > this.#stretchEndsAt) this.#startOver(now);
    this.#acceptedInStretch += accepted;
    if (this.#acceptedInStretch < this.#stretchSize) return;
    this.#stretches++;
    this.#beginStretch(now);
  }

  #startOver(now: number): void {
    this.#stretches = 0;
    this.#mostInFlight = 1;
    this.#creditMs = MOST_CREDIT_MS;
    this.#beginStretch(now);
  }

  #beginStretch(now: number): void {
    this.#acceptedInStretch = 0;
    this.#stretchEndsAt = now + STRETCH_MS;
  }
}
