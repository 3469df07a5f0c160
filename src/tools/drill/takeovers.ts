import type { Context } from "../../operations/context.ts";
import { launchRetrier } from "../../pipeline/context.ts";
import { LEASE_MS } from "../../pipeline/deliver/leases.ts";
import { sleep } from "../../support/clock.ts";
import { CAMPAIGN } from "./project.ts";
import type { DrillChannel } from "./tally.ts";

/** Only on this channel does another worker resend a frozen worker's messages. */
export const TAKEOVER_CHANNEL: DrillChannel = "deduplicating";

const POLL_MS = 250;
/** The wait has a limit, because all the other workers may be frozen too. */
const LONGEST_WAIT_MS = 10_000;

/**
 * Follows a message that a frozen worker had in flight. If that worker later overwrites its successor's
 * record, the provider ignores the repeat and the counts still agree, so the record itself must be watched.
 */
export class Takeovers {
  /** By member: when a successor recorded the message as sent. Nothing may write that record again. */
  readonly settledAt = new Map<number, number>();
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Resolves once a lease has run out and another worker has settled the member's message, or none does. */
  async follow(member: number, signal: AbortSignal): Promise<void> {
    const { clock } = this.#context;
    const retryWhileUnavailable = launchRetrier(this.#context, signal);
    await sleep(clock, LEASE_MS, signal);
    const deadline = clock.elapsed() + LONGEST_WAIT_MS;
    while (!signal.aborted && clock.elapsed() < deadline) {
      await retryWhileUnavailable(() => this.#look(member));
      if (this.settledAt.has(member)) return;
      await sleep(clock, POLL_MS, signal);
    }
  }

  async #look(member: number): Promise<void> {
    const selection = { campaign: CAMPAIGN, memberId: String(member), channel: TAKEOVER_CHANNEL };
    for await (const [entry] of this.#context.ledger.records.entries(selection)) {
      if (entry?.delivery.state === "sent") this.settledAt.set(member, entry.updatedAt);
    }
  }
}
