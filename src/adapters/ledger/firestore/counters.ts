import { randomInt } from "node:crypto";
import { type CollectionReference, FieldValue } from "@google-cloud/firestore";
import { slices } from "../../../support/collections.ts";
import type { Connection } from "./connection.ts";
import { cohortKey, hashedId } from "./ids.ts";
import { collectionName, MOST_ALTERNATIVES } from "./table.ts";
import type { Transaction } from "./transaction.ts";

/** A set of counts is the sum of this many documents, and a commit adds to any one of them. */
const COUNTER_SHARDS = 16;

/** Named sums about one cohort, or about those of its coupons that expire together. */
export class Sums {
  readonly campaign: string;
  readonly period: string;
  readonly expiresAt: number | null;
  readonly values = new Map<string, number>();
  currency: string | undefined;

  constructor(campaign: string, period: string, expiresAt: number | null) {
    this.campaign = campaign;
    this.period = period;
    this.expiresAt = expiresAt;
  }

  add(name: string, amount: number): void {
    this.values.set(name, this.get(name) + amount);
  }

  get(name: string): number {
    return this.values.get(name) ?? 0;
  }
}

export class SumsByCohort {
  readonly #all = new Map<string, Sums>();

  of(campaign: string, period: string, expiresAt: number | null = null): Sums {
    const key = `${campaign}\n${period}\n${expiresAt}`;
    const sums = this.#all.get(key) ?? new Sums(campaign, period, expiresAt);
    this.#all.set(key, sums);
    return sums;
  }

  list(): Sums[] {
    return [...this.#all.values()];
  }
}

interface Shard {
  period: string;
  expiresAt: number | null;
  currency?: string;
  sums: Record<string, number>;
}

/** Sums that any number of processes add to without reading them. */
export class Counters {
  readonly #connection: Connection;
  readonly #collection: CollectionReference;

  constructor(connection: Connection, name: string) {
    this.#connection = connection;
    this.#collection = connection.firestore.collection(collectionName(name));
  }

  add(transaction: Transaction, additions: SumsByCohort): void {
    for (const { campaign, period, expiresAt, currency, values } of additions.list()) {
      const shard = this.#collection.doc(
        hashedId(campaign, period, String(expiresAt), randomInt(COUNTER_SHARDS)),
      );
      const fields = {
        campaignKey: hashedId(campaign),
        cohort: cohortKey(campaign, period),
        period,
        expiresAt,
        ...(currency && { currency }),
        sums: Object.fromEntries([...values].map(([name, amount]) => [name, FieldValue.increment(amount)])),
      };
      transaction.writes.push((commit) => commit.set(shard, fields, { merge: true }));
    }
  }

  /** By period. Each period's sums are as of one moment. */
  async read(campaign: string, periods: readonly string[] | undefined): Promise<Sums[]> {
    const cohorts = periods && [...new Set(periods)].map((period) => cohortKey(campaign, period));
    const queries = cohorts
      ? slices(cohorts, MOST_ALTERNATIVES).map((some) => this.#collection.where("cohort", "in", some))
      : [this.#collection.where("campaignKey", "==", hashedId(campaign))];
    const totals = new SumsByCohort();
    for (const query of queries) {
      for (const doc of (await this.#connection.read(() => query.get())).docs) {
        const { period, expiresAt, currency, sums } = doc.data() as Shard;
        const total = totals.of(campaign, period, expiresAt);
        total.currency ??= currency;
        for (const [name, amount] of Object.entries(sums)) total.add(name, amount);
      }
    }
    return totals.list().sort((a, b) => (a.period < b.period ? -1 : 1));
  }
}
