import { ownCoupon } from "../../../domain/campaigns/grant.ts";
import type { Delivery } from "../../../domain/deliveries/delivery.ts";
import type { CouponTally } from "../../../pipeline/ledger/coupon-store.ts";
import type { CohortCount, Tally } from "../../../pipeline/ledger/record-store.ts";
import type { Connection } from "./connection.ts";
import { Counters, type Sums, SumsByCohort } from "./counters.ts";
import type { StoredGrant } from "./grant-table.ts";
import type { Transaction } from "./transaction.ts";

type Measure = "count" | "amount" | "discount";

/** What one commit adds to the counts. */
export class TallyChanges {
  readonly cohorts = new SumsByCohort();
  readonly coupons = new SumsByCohort();

  /** A period is counted from its first run, even one that admits nobody. */
  open(campaign: string, period: string): void {
    this.cohorts.of(campaign, period).add("grants", 0);
  }

  admit(grant: StoredGrant): void {
    this.cohorts.of(grant.campaign, grant.cohort).add("grants", 1);
    this.countIssued(grant, 1);
  }

  /** Counts what a grant has issued, in its cohort's sums and in the coupons' own. */
  countIssued(grant: StoredGrant, change: 1 | -1): void {
    this.countCoupon(grant, change);
    const coupon = ownCoupon(grant);
    if (!coupon) return;
    const sums = this.cohorts.of(grant.campaign, grant.cohort);
    sums.add("coupons", change);
    sums.add("amount", change * (coupon.amount ?? 0));
    sums.currency = coupon.currency;
  }

  countDelivery(
    { campaign, cohort }: StoredGrant,
    { channel, state, reason }: Pick<Delivery, "channel" | "state" | "reason">,
    change: 1 | -1,
  ): void {
    this.cohorts.of(campaign, cohort).add(JSON.stringify([channel, state, reason]), change);
  }

  countCoupon(grant: StoredGrant, change: 1 | -1, as?: "replaced"): void {
    const coupon = ownCoupon(grant);
    const state = as ?? (coupon ? (coupon.closed ?? "open") : "none");
    const sums = this.coupons.of(grant.campaign, grant.cohort, coupon?.expiresAt);
    const add = (measure: Measure, amount: number | null | undefined): void => {
      if (amount) sums.add(JSON.stringify([grant.variant ?? null, state, measure]), change * amount);
    };
    add("count", 1);
    add("amount", coupon?.amount);
    add("discount", as ? null : grant.checkout.discount);
    sums.currency ??= coupon?.currency;
  }
}

/** Stored counts, so that status and reports do not need to read grants. */
export class Tallies {
  readonly #cohorts: Counters;
  readonly #coupons: Counters;

  constructor(connection: Connection) {
    this.#cohorts = new Counters(connection, "tallies");
    this.#coupons = new Counters(connection, "coupon_tallies");
  }

  write(transaction: Transaction, changes: TallyChanges): void {
    this.#cohorts.add(transaction, changes.cohorts);
    this.#coupons.add(transaction, changes.coupons);
  }

  async count(campaign: string, periods?: readonly string[]): Promise<CohortCount[]> {
    return (await this.#cohorts.read(campaign, periods)).map(countFrom);
  }

  async coupons(
    campaign: string,
    periods: readonly string[] | undefined,
    now: number,
  ): Promise<CouponTally[]> {
    const all = await this.#coupons.read(campaign, periods);
    const currencies = new Map(all.flatMap(({ period, currency }) => (currency ? [[period, currency]] : [])));
    const tallies = new Map<string, CouponTally>();
    for (const { period, expiresAt, values } of all) {
      for (const [name, value] of values) {
        const [variant, state, measure]: [string | null, CouponTally["state"], Measure] = JSON.parse(name);
        const expired = state === "open" && expiresAt !== null && expiresAt <= now;
        const currency = currencies.get(period) ?? null;
        const key = JSON.stringify([variant, state, expired, currency]);
        const tally = tallies.get(key) ?? {
          variant,
          state,
          expired,
          currency,
          count: 0,
          amount: 0,
          discount: 0,
        };
        tallies.set(key, tally);
        tally[measure] += value;
      }
    }
    return [...tallies].sort().flatMap(([, tally]) => (tally.count === 0 ? [] : [tally]));
  }
}

function countFrom(sums: Sums): CohortCount {
  const tallies = [...sums.values]
    .filter(([name, count]) => name.startsWith("[") && count !== 0)
    .sort()
    .map(([name, count]): Tally => {
      const [channel, state, reason] = JSON.parse(name);
      return { channel, state, reason, count };
    });
  return {
    period: sums.period,
    grants: sums.get("grants"),
    coupons: sums.get("coupons"),
    amount: sums.get("amount"),
    currency: sums.currency ?? null,
    tallies,
  };
}
