import { launchRetrier } from "../../../pipeline/context.ts";
import { sleep } from "../../../support/clock.ts";
import type { Cloud } from "../google-context.ts";
import { refusalKey } from "../refusals.ts";
import { chunkStates, isCancelled } from "./chunk-step.ts";
import { type Fanout, readChunk } from "./manifest.ts";
import { memberIdOf, ungranted } from "./ungranted.ts";

export interface ReconcileOptions {
  /** How long to go on while no member reaches the ledger. */
  waitMs: number;
  signal?: AbortSignal | undefined;
}

export interface Shortfall {
  /** Exported members who have no grant. */
  missing: number;
  /** A few of them, with the reason if a worker refused them. */
  examples: { memberId: string; reason: string | null }[];
}

const EXAMPLES = 20;
const FIRST_LOOK_MS = 100;
const LONGEST_LOOK_MS = 2000;

/**
 * Looks up every exported member in the ledger, and waits until all have a grant. If they
 * stop arriving, it marks their chunks `short`, so that the next fan-out publishes them again.
 */
export async function reconcile(cloud: Cloud, fanout: Fanout, options: ReconcileOptions): Promise<Shortfall> {
  const { ledger } = cloud;
  const { id } = fanout.run;
  const retryWhileUnavailable = launchRetrier(cloud, options.signal);
  // Pub/Sub keeps no order, so one chunk may stand still while others move. Only whole passes are compared.
  let pass = await new Pass(cloud, fanout, options).run();
  for (
    let before = Number.POSITIVE_INFINITY;
    pass.missing > 0 && pass.missing < before && options.waitMs > 0;
  ) {
    before = pass.missing;
    pass = await new Pass(cloud, fanout, options).run();
  }

  for (const chunk of pass.short)
    await retryWhileUnavailable(() => ledger.chunks.advance(id, { ...chunk, state: "short" }));
  return {
    missing: pass.missing,
    examples: await Promise.all(pass.examples.map((event) => exampleOf(cloud, event))),
  };
}

/**
 * Goes through the chunks once, one at a time. It waits for each, but stops waiting after one makes no
 * progress in time.
 */
class Pass {
  missing = 0;
  readonly short: { index: number; members: number }[] = [];
  readonly examples: Buffer[] = [];
  readonly #cloud: Cloud;
  readonly #fanout: Fanout;
  readonly #signal: AbortSignal | undefined;
  #patienceMs: number;

  constructor(cloud: Cloud, fanout: Fanout, { waitMs, signal }: ReconcileOptions) {
    this.#cloud = cloud;
    this.#fanout = fanout;
    this.#signal = signal;
    // It takes two passes to see that nothing moves.
    this.#patienceMs = waitMs / 2;
  }

  async run(): Promise<this> {
    const cloud = this.#cloud;
    const { run, manifest } = this.#fanout;
    const states = await chunkStates(cloud, this.#fanout, this.#signal);
    for (const [index, state] of states.entries()) {
      this.#signal?.throwIfAborted();
      if (state === "admitted") continue;
      const events = await readChunk(cloud, manifest, index);
      const missing = await this.#waitFor(events);
      const chunk = { index, members: events.length };
      if (missing.length === 0) {
        await launchRetrier(
          cloud,
          this.#signal,
        )(() => cloud.ledger.chunks.advance(run.id, { ...chunk, state: "admitted" }));
        continue;
      }
      this.missing += missing.length;
      this.short.push(chunk);
      this.examples.push(...missing.slice(0, EXAMPLES - this.examples.length));
    }
    return this;
  }

  /** Polls only one member while it waits, because Firestore bills each lookup. */
  async #waitFor(events: Buffer[]): Promise<Buffer[]> {
    let missing = events;
    while (missing.length > 0) {
      const arrived = await this.#arrives(missing.slice(-1));
      missing = await this.#ungranted(missing);
      if (!arrived) break;
    }
    return missing;
  }

  async #arrives(event: Buffer[]): Promise<boolean> {
    const { clock } = this.#cloud;
    const deadline = clock.elapsed() + this.#patienceMs;
    for (
      let lookMs = FIRST_LOOK_MS;
      clock.elapsed() < deadline;
      lookMs = Math.min(2 * lookMs, LONGEST_LOOK_MS)
    ) {
      if ((await this.#ungranted(event)).length === 0) return true;
      if (await isCancelled(this.#cloud, this.#fanout.run, this.#signal)) break;
      await sleep(clock, Math.min(lookMs, deadline - clock.elapsed()), this.#signal);
      this.#signal?.throwIfAborted();
    }
    this.#patienceMs = 0;
    return false;
  }

  #ungranted(events: Buffer[]): Promise<Buffer[]> {
    return ungranted(this.#cloud, this.#fanout.run, events, memberIdOf, this.#signal);
  }
}

async function exampleOf({ config, ledger }: Cloud, event: Buffer): Promise<Shortfall["examples"][number]> {
  const [refusal] = await ledger.chunks.refusals(
    config.subscriptions.map(({ name }) => refusalKey(name, event)),
  );
  return { memberId: memberIdOf(event), reason: refusal?.reason ?? null };
}
