import type { ChannelType } from "../../domain/channels/channel.ts";
import type { FrequencyCap } from "../../domain/consent/frequency-cap.ts";
import { Editions, type TimingSource } from "../../domain/deliveries/compiled-snapshot.ts";
import { afterLostWorker } from "../../domain/deliveries/transitions.ts";
import { type Clock, sleep } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import { patience } from "../../support/patience.ts";
import { within } from "../../support/within.ts";
import type { Scope } from "../ledger/claim-store.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { Lane } from "./lane.ts";
import { Leases } from "./leases.ts";
import type { DeliveryObserver, Route, Workplace } from "./worker-context.ts";

export interface WorkerOptions {
  ledger: Ledger;
  /** The worker closes them when it stops. */
  routes: readonly Route[];
  channelTypes: readonly ChannelType[];
  scope?: Scope | undefined;
  timingOf?: TimingSource | undefined;
  frequencyCap?: FrequencyCap | undefined;
  drainMs: number;
  clock: Clock;
  logger: Logger;
  observer?: DeliveryObserver | undefined;
}

const UPKEEP_MS = 1000;
const OUTAGE_MS = 3000;

/** Claims, sends and settles on every channel, from when it is made until it is stopped. */
export class Worker {
  /** Aborts, with the error as its reason, on a fault that waiting cannot cure. The owner should then `stop`. */
  readonly failed: AbortSignal;
  readonly #options: WorkerOptions;
  readonly #lanes: Lane[];
  readonly #running: Promise<unknown>;
  readonly #ended = new AbortController();
  #stopped: Promise<{ drained: boolean }> | undefined;

  constructor(options: WorkerOptions) {
    const { ledger, routes, scope, clock, logger } = options;
    const failure = new AbortController();
    const fail = (error: unknown): void => failure.abort(error);
    const place: Workplace = {
      ledger,
      scope,
      clock,
      logger,
      leases: new Leases(ledger.claims, clock),
      editions: new Editions(ledger.campaigns, options.channelTypes, options.timingOf),
      frequencyCap: options.frequencyCap,
      patiently: patience({ clock, logger, limitMs: Number.POSITIVE_INFINITY, signal: this.#ended.signal }),
      observer: options.observer ?? {},
      ended: this.#ended.signal,
    };
    this.#options = options;
    this.failed = failure.signal;
    this.#lanes = routes.map((route) => new Lane(route, place, fail));
    this.#running = Promise.all(this.#lanes.map((lane) => lane.run().catch(fail)));
    this.#upkeep(place).catch(fail);
  }

  /** How long the slowest loop has gone without coming round. Long sends and outages do not stop them. */
  get stalledMs(): number {
    const elapsed = this.#options.clock.elapsed();
    return Math.max(0, ...this.#lanes.map((lane) => elapsed - lane.lastTurnAt));
  }

  /** Says that work was just admitted, so that it need not wait for the next poll. */
  wake(): void {
    for (const lane of this.#lanes) lane.wake();
  }

  /**
   * Takes no more work, hands back unstarted claims, finishes sends in flight and records them.
   * `drained` is false if the drain time ran out first.
   */
  stop(): Promise<{ drained: boolean }> {
    this.#stopped ??= this.#drain();
    return this.#stopped;
  }

  async #drain(): Promise<{ drained: boolean }> {
    const { routes, clock, drainMs } = this.#options;
    for (const lane of this.#lanes) lane.stop();
    const finished = this.#running.then(() => true);
    const drained = (await within(clock, drainMs, finished)) ?? false;
    this.#ended.abort();
    await Promise.all(routes.map(({ channel }) => channel.close()));
    return { drained };
  }

  async #upkeep({ ledger, leases, clock, logger, patiently, ended }: Workplace): Promise<void> {
    let lastRoundAt = clock.elapsed();
    let recoverFrom = lastRoundAt;
    while (!ended.aborted) {
      const recovered = await patiently(async () => {
        await leases.renew();
        const now = clock.elapsed();
        // After an outage the leases of live workers have expired too. They get time to renew.
        if (now - lastRoundAt > OUTAGE_MS) recoverFrom = now + OUTAGE_MS;
        const taken =
          this.#stopped || now < recoverFrom ? 0 : await ledger.claims.takeBack(afterLostWorker, clock.now());
        lastRoundAt = clock.elapsed();
        return taken;
      });
      if (recovered > 0) {
        logger.warn({ deliveries: recovered }, "Recovered the claims of a worker that stopped");
        this.wake();
      }
      await sleep(clock, UPKEEP_MS, ended);
    }
  }
}
