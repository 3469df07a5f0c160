import type { PipelineContext } from "../context.ts";
import { OnDemandWorker } from "./on-demand-worker.ts";
import type { DeliveryObserver } from "./worker-context.ts";

interface Visitor {
  /** It may leave once the shift has settled this many, if another visitor stays. */
  turn: number;
  leave(): void;
}

/**
 * A worker for a process that has CPU only during requests. It runs while at least one request
 * attends it, and the last to leave waits until it has stopped, so no claim is held in between.
 */
export class RequestWorker {
  readonly #context: PipelineContext;
  readonly #observer: DeliveryObserver;
  readonly #fail: (error: unknown) => void;
  /** In order of arrival. */
  readonly #visitors = new Set<Visitor>();
  #shift: OnDemandWorker | undefined;
  /** Starts and stops take turns, so that two workers never add up to twice a channel's concurrency. */
  #changes: Promise<void> = Promise.resolve();
  #promised = 0;
  #closed = false;

  constructor(
    context: PipelineContext,
    { fail, observer }: { fail(error: unknown): void; observer: DeliveryObserver },
  ) {
    this.#observer = observer;
    this.#context = context;
    this.#fail = fail;
  }

  /**
   * Delivers until nothing is due or `atMostMs` has passed. Under load it returns once `deliveries`
   * more outcomes are recorded, which lets the provider's pace slow Pub/Sub down.
   */
  attend(deliveries: number, atMostMs: number): Promise<void> {
    if (this.#closed) return Promise.resolve();
    const shift = this.#shift ?? this.#beginShift();
    shift.wake();
    let turn = deliveries;
    if (Number.isFinite(deliveries)) {
      turn = Math.max(this.#promised, shift.settled) + deliveries;
      this.#promised = turn;
    }
    return new Promise((resolve) => {
      const visitor = {
        turn,
        leave: (): void => {
          cancel();
          this.#visitors.delete(visitor);
          resolve(this.#visitors.size === 0 ? this.#endShift(shift) : undefined);
        },
      };
      const cancel = this.#context.clock.after(atMostMs, visitor.leave);
      this.#visitors.add(visitor);
    });
  }

  /** Lets every request go, after the sends in flight are recorded. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const visitor of this.#visitors) visitor.leave();
    await this.#changes;
  }

  #beginShift(): OnDemandWorker {
    const shift: OnDemandWorker = new OnDemandWorker(this.#context, () => this.#review(shift));
    this.#shift = shift;
    this.#promised = 0;
    this.#changes = this.#changes.then(() => shift.start(this.#observer, this.#fail)).catch(this.#fail);
    return shift;
  }

  #endShift(shift: OnDemandWorker): Promise<void> {
    this.#shift = undefined;
    this.#changes = this.#changes.then(() => shift.stop()).catch(this.#fail);
    return this.#changes;
  }

  #review(shift: OnDemandWorker): void {
    if (shift !== this.#shift) return;
    const { idle, settled } = shift;
    for (const visitor of this.#visitors) {
      if (idle || (visitor.turn <= settled && this.#visitors.size > 1)) visitor.leave();
    }
  }
}
