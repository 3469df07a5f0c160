import { setMaxListeners } from "node:events";
import { createIntake } from "../../../src/operations/events/events.ts";
import { startWorker } from "../../../src/pipeline/deliver/start-worker.ts";
import { withTodaysNames } from "../../../src/pipeline/names/open-names.ts";
import { watchForRestores } from "../../../src/pipeline/restore/watch-for-restores.ts";
import { IchidoError, isUnavailable } from "../../../src/support/errors.ts";
import { MissingRecordError } from "../memory/ledger.js";
import { keepRunning } from "../platform.js";
import { projectOf } from "./project.js";

/** What the project's folder has seen of the ledger. A write replaces only what its writer has checked. */
function sharedSightings() {
  let seen = [];
  return {
    read: () => seen,
    write(sighting, checked) {
      seen = [...seen.filter((each) => each.era !== sighting.era || !checked.includes(each)), sighting];
    },
  };
}

/** The shop's config and processes. Each process keeps the config that it started with. */
export class Deployment {
  #world;
  #edits;
  #sightings = sharedSightings();
  #intakes = new Map();
  #restarts = new Set();
  #closing = new AbortController();
  #running = [];

  constructor(world) {
    this.#world = world;
    setMaxListeners(0, this.#closing.signal);
    const budget = world.scenario.tightBudget ? "tight" : "raised";
    this.edit({ campaign: "original", channel: "original", account: "first", budget });
  }

  /** The workers follow one by one, so old and new configs run side by side. */
  edit(edits) {
    const { timeline, dice, scenario } = this.#world;
    this.#edits = { ...this.#edits, ...edits };
    this.#world.project = projectOf(scenario, this.#edits);
    for (const restart of this.#restarts) timeline.after(dice.between(0, dice.pick(10, 5000)), restart);
    this.#restarts.clear();
  }

  /** Runs a command again after each crash or outage. Resolves to `{ result }` or `{ refusal }`. */
  command(role, run) {
    return keepRunning(this.#world, role, async (process, signal) => {
      const {
        timeline,
        ledger,
        project: { names },
      } = this.#world;
      try {
        return { result: await run(await this.#open(process), { names, signal, process }) };
      } catch (error) {
        if (isUnavailable(error))
          await timeline.sleep(Math.max(0, this.#world.ledgerDownUntil - timeline.now));
        if (isUnavailable(error) || (signal.aborted && error === signal.reason)) return undefined;
        if (error === this.#closing.signal.reason) return {};
        // A restore may take away a record that a process is about to read. The process fails, and is run again.
        if (ledger !== this.#world.ledger && error instanceof MissingRecordError) return undefined;
        if (!(error instanceof IchidoError)) throw error;
        this.#world.weather.note(process.name, `is refused: ${error.message}`);
        return { refusal: error };
      }
    });
  }

  /** A command that nobody waits for. `close` stops it. */
  background(role, run) {
    const stoppable = (context, { signal, process, names }) => {
      const stop = new AbortController();
      const closing = this.#closing.signal;
      closing.throwIfAborted();
      closing.addEventListener("abort", () => process.resume(() => stop.abort(closing.reason)));
      signal.addEventListener("abort", () => stop.abort(signal.reason));
      if (signal.aborted) stop.abort(signal.reason);
      return run(context, { names, process, signal: stop.signal });
    };
    return this.command(role, stoppable);
  }

  /** `close` waits for it, and throws its error. */
  track(work) {
    this.#running.push(
      work.then(
        () => null,
        (error) => error,
      ),
    );
  }

  get closing() {
    return this.#closing.signal.aborted;
  }

  async keepWorker() {
    while (!this.closing) await this.background("worker", (context, options) => this.#work(context, options));
  }

  /** Gives events to any worker. Resolves to their results, or to nothing if no answer comes. */
  submit(events) {
    const { timeline, dice } = this.#world;
    const [process, intake] = dice.pick(...[...this.#intakes].filter(([{ alive }]) => alive)) ?? [];
    if (!process) return undefined;
    const answered = new Promise((resolve) => process.resume(() => resolve(intake.submit(events))));
    return Promise.race([answered, timeline.sleep(5000)]);
  }

  async close() {
    this.#closing.abort();
    for (const error of await Promise.all(this.#running)) if (error) throw error;
  }

  /** As `openContext` does. */
  async #open({ context }) {
    const { clock, logger } = context;
    const ledger = watchForRestores(context.ledger, {
      place: "the ledger",
      sightings: this.#sightings,
      clock,
      logger,
    });
    await ledger.continuity.restore();
    return withTodaysNames({ ...context, ledger });
  }

  async #work(context, { signal, process, names }) {
    const worker = await startWorker(context);
    const intake = createIntake(context, { wake: () => worker.wake() });
    this.#intakes.set(process, intake);
    await new Promise((resolve) => {
      if (signal.aborted || names !== this.#world.project.names) resolve();
      for (const each of [signal, worker.failed]) each.addEventListener("abort", resolve);
      this.#restarts.add(() => process.resume(resolve));
    });
    this.#intakes.delete(process);
    await intake.close();
    await worker.stop();
    worker.failed.throwIfAborted();
  }
}
