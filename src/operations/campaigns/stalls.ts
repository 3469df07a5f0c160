import type { DeliveryState } from "../../domain/deliveries/delivery.ts";
import { hasMoved, longestStandstill, type QueueState } from "../../domain/deliveries/stall.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import type { Backlog, Tally } from "../../pipeline/ledger/record-store.ts";
import type { Context } from "../context.ts";
import type { Summary } from "./status.ts";
import type { Wait } from "./waits.ts";

const TOPIC = "sighting";
/** While a channel is sending, its note is written no more often than this. */
const NOTE_EVERY_MS = 10_000;

const countOf = (tallies: readonly Tally[], channel: string, ...states: DeliveryState[]): number =>
  tallies.reduce(
    (sum, each) => sum + (each.channel === channel && states.includes(each.state) ? each.count : 0),
    0,
  );

/**
 * Since when no worker has taken the due deliveries of an open channel, if that is too long. The ledger does not record
 * the last claim, which would slow every claim. So whoever looks leaves a note of the counts, for the next to compare.
 */
export async function stalledSince(
  { ledger, config, clock }: Context,
  { channel, due, dueSince }: Backlog,
  tallies: readonly Tally[],
): Promise<number | null> {
  if (dueSince === null) return null;
  const now: QueueState = {
    at: clock.now(),
    due,
    sending: countOf(tallies, channel, "sending"),
    tried: countOf(tallies, channel, "sent", "failed", "unknown"),
  };
  const before = await ledger.channels.recall<QueueState>(channel, TOPIC);
  if (before && !hasMoved(before, now)) {
    const since = Math.max(before.at, dueSince);
    return now.at - since > longestStandstill(channelNamed(config, channel).settings) ? since : null;
  }
  if (!before || now.at - before.at >= NOTE_EVERY_MS) await ledger.channels.note(channel, TOPIC, now);
  return null;
}

/** A campaign's deliveries on a stalled channel, unless they wait for something else. */
export function waitsForWorker(
  { breakdown, waiting }: Pick<Summary, "breakdown" | "waiting">,
  channel: string,
): Wait[] {
  const explained = waiting.reduce((sum, wait) => sum + (wait.channel === channel ? wait.deliveries : 0), 0);
  const deliveries = countOf(breakdown, channel, "pending") - explained;
  const detail = "no worker is taking them; start ichido serve or ichido worker";
  return deliveries > 0 ? [{ channel, deliveries, reason: "no_worker", detail, until: null }] : [];
}
