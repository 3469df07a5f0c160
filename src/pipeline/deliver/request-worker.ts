import type { PipelineContext } from "../context.ts";
import { OnDemandWorker } from "./on-demand-worker.ts";
import type { DeliveryObserver } from "./worker-context.ts";

interface WaitingRequest {
  /**
   * The request may return once the worker has settled this many deliveries, if another request is still
   * waiting.
   */
  settledTarget: number;
  finish(): void;
}

/**
 * A worker for a process that has CPU only during requests. It runs while at least one request is waiting.
 * The last request returns only after the worker has stopped, so no claim is held between requests.
 */
export class RequestWorker {
  readonly #context: PipelineContext;
  readonly #observer: DeliveryObserver;
  readonly #fail: (error: unknown) => void;
  /** In order of arrival. */
  readonly #requests = new Set<WaitingRequest>();
  #worker: OnDemandWorker | undefined;
  /**
   * Starts and stops run one at a time, so that two workers never run together and double a channel's
   * concurrency.
   */
  #changes: Promise<void> = Promise.resolve();
  #lastTarget = 0;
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
  deliver(deliveries: number, atMostMs: number): Promise<void> {
    if (this.#closed) return Promise.resolve();
    const worker = this.#worker ?? this.#startWorker();
    worker.wake();
    let settledTarget = deliveries;
    if (Number.isFinite(deliveries)) {
      settledTarget = Math.max(this.#lastTarget, worker.settled) + deliveries;
      this.#lastTarget = settledTarget;
    }
    return new Promise((resolve) => {
      const request = {
        settledTarget,
        finish: (): void => {
          cancel();
          this.#requests.delete(request);
          resolve(this.#requests.size === 0 ? this.#stopWorker(worker) : undefined);
        },
      };
      const cancel = this.#context.clock.after(atMostMs, request.finish);
      this.#requests.add(request);
    });
  }

  /** Ends the wait of every request, after the sends in flight are recorded. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const request of this.#requests) request.finish();
    await this.#changes;
  }

  #startWorker(): OnDemandWorker {
    const worker: OnDemandWorker = new OnDemandWorker(this.#context, () => this.#finishReadyRequests(worker));
    this.#worker = worker;
    this.#lastTarget = 0;
    this.#changes = this.#changes.then(() => worker.start(this.#observer, this.#fail)).catch(this.#fail);
    return worker;
  }

  #stopWorker(worker: OnDemandWorker): Promise<void> {
    this.#worker = undefined;
    this.#changes = this.#changes.then(() => worker.stop()).catch(this.#fail);
    return this.#changes;
  }

  #finishReadyRequests(worker: OnDemandWorker): void {
    if (worker !== this.#worker) return;
    const { idle, settled } = worker;
    for (const request of this.#requests) {
      if (idle || (request.settledTarget <= settled && this.#requests.size > 1)) request.finish();
    }
  }
}
