import type { CouponChange } from "../../domain/coupons/checkout.ts";
import { release } from "../../domain/deliveries/transitions.ts";
import type { Clock } from "../../support/clock.ts";
import { isUnavailable } from "../../support/errors.ts";
import type { BatchStore } from "../ledger/batch-store.ts";
import { type ClaimStore, claimOf } from "../ledger/claim-store.ts";
import type { CouponStore } from "../ledger/coupon-store.ts";
import type { AdmissionBatch, AmendmentBatch } from "../ledger/grant-store.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { RestoredError, refuseIfRestored, refuseRestore } from "./restored-error.ts";
import { Witness, type WitnessOptions } from "./witness.ts";

const NOTHING = claimOf([], false);
/** No restore is quicker than this. */
const SHORTEST_RESTORE_MS = 5000;

/**
 * The same ledger, with a witness. A commit that matters is marked before its caller hears of it, and nothing
 * is admitted or claimed between a restore and its acceptance. `continuity.restore` looks for a restore first.
 */
export function watchForRestores(ledger: Ledger, options: WitnessOptions): Ledger {
  const witness = new Witness(ledger, options);
  const { campaigns, grants, records, consent, brakes, audit } = ledger;
  /** The era in which this process registered each snapshot, by campaign and id. */
  const registeredIn = new Map<string, number | undefined>();

  function marked<Args extends unknown[], Result>(
    commit: (...args: Args) => Promise<Result>,
  ): (...args: Args) => Promise<Result> {
    return async (...args) => {
      const result = await commit(...args);
      await witness.mark();
      return result;
    };
  }

  async function checkBatch(batch: AdmissionBatch | AmendmentBatch): Promise<void> {
    if (!batch.imported) refuseRestore(await witness.checkUnlessJustDone());
    // The ids of its snapshot and run may be gone, or stand for others.
    if ((registeredIn.get(`${batch.campaign} ${batch.snapshotId}`) ?? witness.era) !== witness.era)
      throw new RestoredError("The ledger was restored while this was running. Start it again.");
  }

  const { batches, orders, stores } = ledger.capabilities;
  const watched: Ledger = {
    ...ledger,
    capabilities: {
      ...ledger.capabilities,
      ...(batches && { batches: watchedBatches(batches, witness) }),
      // A restored ledger may have forgotten a void, so it must not create codes.
      ...(stores && {
        stores: {
          ...stores,
          take: async (request) => ((await witness.check()) ? null : stores.take(request)),
        },
      }),
      ...(orders && { orders: { ...orders, record: marked(orders.record), forget: marked(orders.forget) } }),
    },
    continuity: {
      ...ledger.continuity,
      restore: () => witness.check(),
      accept: (at) => witness.accept(at),
    },
    campaigns: {
      ...campaigns,
      async register(snapshot, approve) {
        const id = await marked(campaigns.register)(snapshot, approve);
        registeredIn.set(`${snapshot.campaign} ${id}`, witness.era);
        return id;
      },
    },
    grants: {
      ...grants,
      async openRun(plan) {
        await refuseIfRestored(watched);
        return marked(grants.openRun)(plan);
      },
      async admit(batch, decide) {
        await checkBatch(batch);
        return marked(grants.admit)(batch, decide);
      },
      async amend(batch, decide) {
        await checkBatch(batch);
        return marked(grants.amend)(batch, decide);
      },
    },
    claims: watchedClaims(ledger.claims, witness, options.clock),
    coupons: watchedCoupons(ledger.coupons, witness),
    records: { ...records, revise: marked(records.revise) },
    consent: {
      ...consent,
      add: marked(consent.add),
      remove: marked(consent.remove),
    },
    erasures: {
      state: () => ledger.erasures.state(),
      owners: () => ledger.erasures.owners(),
      find: (keys) => ledger.erasures.find(keys),
      add: marked((erasures) => ledger.erasures.add(erasures)),
      lift: marked((owners) => ledger.erasures.lift(owners)),
      scrub: marked((...request) => ledger.erasures.scrub(...request)),
    },
    brakes: { ...brakes, pause: marked(brakes.pause), markRuns: marked(brakes.markRuns) },
    // This covers whatever else an operation has changed.
    audit: { ...audit, conclude: marked(audit.conclude) },
  };
  return watched;
}

/** A send is marked by its claim. If its outcome alone is lost, the ledger already treats it as in doubt. */
function watchedClaims(claims: ClaimStore, witness: Witness, clock: Clock): ClaimStore {
  const claimedAt = new Map<string, number>();
  return {
    ...claims,
    async settle(settlements, finished, now) {
      // A restore may have undone earlier outcomes of an old claim. Its lease is left to run out, which recovers them.
      const isRecent = (token: string): boolean =>
        clock.elapsed() - (claimedAt.get(token) ?? Number.NEGATIVE_INFINITY) < SHORTEST_RESTORE_MS;
      const written = await claims.settle(settlements, finished.filter(isRecent), now);
      for (const token of finished) claimedAt.delete(token);
      return written;
    },
    async claim(request) {
      if (witness.restore) return NOTHING;
      const claim = await claims.claim(request);
      if (claim.size === 0) return claim;
      let usable = false;
      try {
        usable = (await witness.mark()) === null;
      } catch (error) {
        // After an outage, the worker hands the claim back itself.
        if (!isUnavailable(error)) await claims.takeBack(release, request.now, request.token);
        throw error;
      }
      if (usable) {
        claimedAt.set(request.token, clock.elapsed());
        return { ...claim, era: witness.era };
      }
      await claims.takeBack(release, request.now, request.token);
      return NOTHING;
    },
  };
}

/** If a batch's record were lost unnoticed, its members would be sent again under other keys. */
function watchedBatches(batches: BatchStore, witness: Witness): BatchStore {
  return {
    record: async (recording) => (await batches.record(recording)) && (await witness.mark()) === null,
    gather: (...request) => batches.gather(...request),
  };
}

function watchedCoupons(coupons: CouponStore, witness: Witness): CouponStore {
  async function markIfChanged<Facts extends unknown[]>(
    commit: (decide: (...facts: Facts) => CouponChange | null) => Promise<void>,
    decide: (...facts: Facts) => CouponChange | null,
  ): Promise<void> {
    let changed = false;
    await commit((...facts) => {
      const change = decide(...facts);
      changed = change !== null;
      return change;
    });
    if (changed) await witness.mark();
  }

  return {
    ...coupons,
    change: (key, decide) => markIfChanged((watched) => coupons.change(key, watched), decide),
    redeem: (key, orderId, decide) =>
      markIfChanged((watched) => coupons.redeem(key, orderId, watched), decide),
    async changeOpen(scope, decide) {
      const changed = await coupons.changeOpen(scope, decide);
      if (changed > 0) await witness.mark();
      return changed;
    },
  };
}
