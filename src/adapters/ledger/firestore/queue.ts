import { AggregateField, type Query } from "@google-cloud/firestore";
import { PRIORITY } from "../../../domain/deliveries/priority.ts";
import type { ClaimRequest, Scope } from "../../../pipeline/ledger/claim-store.ts";
import type { Backlog } from "../../../pipeline/ledger/record-store.ts";
import type { Connection } from "./connection.ts";
import { hashedId, randomId, SHARDS, shardOf } from "./ids.ts";
import { type Doc, Table } from "./table.ts";

const PRIORITIES = Object.values(PRIORITY);

export const ITEMS_PER_ENTRY = 200;

export type Item = [grantId: string, message: number];

/** Pending deliveries that fall due together. Each is in exactly one entry, which changes in the same commit. */
export interface QueueEntry {
  campaign: string;
  cohort: string;
  channel: string;
  priority: number;
  dueAt: number | null;
  /** When these could first have been sent. */
  readyAt: number;
  order: number;
  items: Item[];
}

export interface Picked {
  entry: Doc<QueueEntry>;
  items: Item[];
}

/**
 * An entry's sort key: its due time or, if it is due at once, a negative number that puts the oldest first.
 * So one comparison with the current time finds every due entry.
 */
const turnOf = ({ dueAt, order }: QueueEntry): number => dueAt ?? order - Number.MAX_SAFE_INTEGER;

const inLane = (all: Query, lane: string, priorities: number[], shards = SHARDS): Query =>
  all.where("lanes", "array-contains", lane).where("shard", "in", shards).where("priority", "in", priorities);

// The index ends with the size, so that it can be summed without reading entries.
const inTurn = (query: Query, direction: "asc" | "desc" = "asc"): Query =>
  query.orderBy("turn", direction).orderBy("size", direction);

/**
 * A lane is a part of the queue that can be queried. Each entry is in three: one for its channel, one for
 * its channel and campaign, and one for its channel and cohort.
 */
export class Queue extends Table<QueueEntry> {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    super(connection.firestore, "queue", {
      indexed: (entry, id) => {
        const { channel, campaign, cohort, priority, items } = entry;
        return {
          lanes: [hashedId(channel), hashedId(channel, campaign), hashedId(channel, campaign, cohort)],
          shard: shardOf(id),
          priority,
          turn: turnOf(entry),
          size: items.length,
          route: `${channel} ${campaign}`,
        };
      },
    });
    this.#connection = connection;
  }

  /** The fewest lanes that cover the scope and leave out paused campaigns. */
  async lanes(channel: string, scope: Scope | undefined, paused: readonly string[]): Promise<string[]> {
    if (scope) {
      const periods = paused.includes(scope.campaign) ? [] : [...new Set(scope.periods)];
      return periods.map((period) => hashedId(channel, scope.campaign, period));
    }
    if (paused.length === 0) return [hashedId(channel)];
    const running = (await this.#channelCampaignPairs(`${channel} `)).filter(
      ({ campaign }) => !paused.includes(campaign),
    );
    return running.map(({ campaign }) => hashedId(channel, campaign));
  }

  /** When the lane first has something due: below zero for at once, and infinity for never. */
  async firstTurn(lane: string): Promise<number> {
    const first = await this.#first(lane);
    return first ? turnOf(first) : Number.POSITIVE_INFINITY;
  }

  /** The first `most` deliveries that are due. With `scatter`, workers start on different parts of a run. */
  async pick(
    lanes: readonly string[],
    { now, most, trial }: Pick<ClaimRequest, "now" | "most" | "trial">,
    scatter: boolean,
  ): Promise<Picked[]> {
    const picked = new Map<string, Picked>();
    let left = most;
    const takeFrom = async (lane: string, priority: number, shards?: number[]): Promise<void> => {
      // Entries are either full or, like retries, nearly empty. The first read finds out which.
      let limit = Math.ceil(left / ITEMS_PER_ENTRY) + 1;
      for (let last: Doc<QueueEntry> | undefined; left > 0; limit = left) {
        const entries = await this.#connection.find(this, (all) => {
          const due = inLane(all, lane, [priority], shards).where("turn", "<=", now);
          const query = inTurn(due, trial === "back" ? "desc" : "asc").limit(limit);
          return last ? query.startAfter(last.snapshot) : query;
        });
        for (const entry of entries) {
          if (left === 0 || picked.has(entry.id)) continue;
          const items = entry.value.items.slice(0, left);
          picked.set(entry.id, { entry, items });
          left -= items.length;
        }
        if (entries.length < limit) return;
        last = entries.at(-1);
      }
    };

    for (const priority of trial === "back" ? PRIORITIES.toReversed() : PRIORITIES) {
      for (const lane of lanes) {
        const before = left;
        if (scatter && priority !== PRIORITY.event) await takeFrom(lane, priority, [shardOf(randomId())]);
        if (left === before) await takeFrom(lane, priority);
      }
    }
    return [...picked.values()];
  }

  async backlog(now: number, scope: Scope | undefined, paused: readonly string[]): Promise<Backlog[]> {
    const pairs = (await this.#channelCampaignPairs("")).filter(
      ({ campaign }) => campaign === (scope?.campaign ?? campaign),
    );
    const backlogs: Backlog[] = [];
    for (const channel of new Set(pairs.map((pair) => pair.channel))) {
      const lanes = await this.lanes(channel, scope, paused);
      const parts = await Promise.all(lanes.map((lane) => this.#laneBacklog(lane, now)));
      const firsts = parts.flatMap((part) => part.firsts);
      if (firsts.length === 0) continue;
      backlogs.push({
        channel,
        due: parts.reduce((sum, { due }) => sum + due, 0),
        dueSince: earliest(firsts.filter((entry) => turnOf(entry) <= now)),
        nextDueAt: earliest(firsts.filter((entry) => turnOf(entry) > now)),
      });
    }
    return backlogs;
  }

  async #laneBacklog(lane: string, now: number): Promise<{ due: number; firsts: QueueEntry[] }> {
    const due = inLane(this.collection, lane, PRIORITIES).where("turn", "<=", now);
    const [total, ...firsts] = await Promise.all([
      this.#connection.read(() => due.aggregate({ size: AggregateField.sum("size") }).get()),
      this.#first(lane),
      this.#first(lane, 0),
      this.#first(lane, now),
    ]);
    return { due: total.data().size, firsts: firsts.filter((entry) => entry !== undefined) };
  }

  async #first(lane: string, afterTurn = -Number.MAX_SAFE_INTEGER): Promise<QueueEntry | undefined> {
    const [first] = await this.#connection.find(this, (all) =>
      inTurn(inLane(all, lane, PRIORITIES).where("turn", ">", afterTurn)).limit(1),
    );
    return first?.value;
  }

  /**
   * Returns one entry for each pair of channel and campaign in the queue. Each query skips to the next pair
   * in the index.
   */
  async #channelCampaignPairs(prefix: string): Promise<QueueEntry[]> {
    const pairs: QueueEntry[] = [];
    for (let after = prefix; ; ) {
      const [next] = await this.#connection.find(this, (all) => all.where("route", ">", after).limit(1));
      if (!next?.snapshot.get("route").startsWith(prefix)) return pairs;
      pairs.push(next.value);
      after = next.snapshot.get("route");
    }
  }
}

function earliest(entries: readonly QueueEntry[]): number | null {
  return entries.length > 0 ? Math.min(...entries.map(({ readyAt }) => readyAt)) : null;
}
