import { release, repeatsUnknown } from "../../domain/deliveries/transitions.ts";
import { isUnavailable } from "../../support/errors.ts";
import type { Retrier } from "../../support/retrier.ts";
import { type Claim, type ClaimRequest, LARGEST_CLAIM } from "../ledger/claim-store.ts";
import { withConsentFacts } from "./consent-facts.ts";
import { LEASE_MS } from "./leases.ts";
import type { LedgerDistance } from "./ledger-distance.ts";
import { type ClaimTerms, RequestPlanner } from "./plan-requests.ts";
import type { HeldClaim } from "./sender.ts";
import type { OpenChannel, WorkerContext } from "./worker-context.ts";

/** However large the requests are, one can be prepared while another is in flight. */
const FEWEST_HELD = 2;

export interface TakenClaim extends HeldClaim {
  /** The ledger gave all that was asked for, so it probably has more. */
  full: boolean;
  /** How many deliveries the ledger gave. */
  size: number;
}

/** Takes one channel's claims from the ledger, with all that must be known before they are sent. */
export class Claimer {
  readonly #openChannel: OpenChannel;
  readonly #context: WorkerContext;
  readonly #distance: LedgerDistance;
  readonly #retry: Retrier;
  readonly #planner: RequestPlanner | undefined;

  constructor(openChannel: OpenChannel, context: WorkerContext, distance: LedgerDistance, retry: Retrier) {
    this.#openChannel = openChannel;
    this.#context = context;
    this.#distance = distance;
    this.#retry = retry;
    this.#planner = openChannel.batching && new RequestPlanner(openChannel.batching, openChannel, context);
  }

  /** The most requests to claim now, if this many are already held. */
  mostRequests(held: number): number {
    if (!this.#planner) return LARGEST_CLAIM;
    const { membersPerRequest, mostHeld } = this.#planner;
    return Math.min(
      Math.floor(LARGEST_CLAIM / membersPerRequest),
      Math.max(FEWEST_HELD, Math.floor(mostHeld / membersPerRequest)) - held,
    );
  }

  /** A trial takes a single delivery. Returns undefined if nothing is due. */
  async take(requests: number, trial?: ClaimRequest["trial"]): Promise<TakenClaim | undefined> {
    const { ledger, scope, leases, clock } = this.#context;
    const { name: channel, policy } = this.#openChannel;
    const most = trial ? 1 : requests * (this.#planner?.membersPerRequest ?? 1);
    const lease = leases.open();
    const requestedAt = lease.renewedAt;
    const terms = {
      token: lease.token,
      now: clock.now(),
      recordsFirst: this.#planner?.recordsFirst ?? false,
    };
    let claim: Claim | undefined;
    try {
      claim = await ledger.claims.claim({
        ...terms,
        channel,
        most,
        scope,
        trial,
        leaseMs: LEASE_MS,
        repeatable: repeatsUnknown(policy),
        receiver: policy.receiver,
      });
      if (claim.size === 0) {
        leases.close(lease);
        return undefined;
      }
      const work = await this.#prepare(claim, terms, requests);
      const receivedAt = clock.elapsed();
      const usableUntil = this.#distance.usableUntil(requestedAt, receivedAt);
      this.#distance.claims.add(receivedAt - requestedAt);
      return {
        ...work,
        lease,
        claimedAt: terms.now,
        usableUntil,
        size: claim.size,
        full: claim.size >= most,
      };
    } catch (error) {
      // The claim may have committed. Nothing of it was sent, and only this worker knows that.
      if (claim || isUnavailable(error))
        await this.#retry(() => ledger.claims.takeBack(release, clock.now(), lease.token));
      leases.close(lease);
      throw error;
    }
  }

  async #prepare(
    claim: Claim,
    terms: ClaimTerms,
    wanted: number,
  ): Promise<Pick<HeldClaim, "requests" | "left" | "unsent">> {
    await this.#context.snapshots.load(claim.snapshotIds, claim.era);
    if (!this.#planner) {
      const deliveries = await withConsentFacts(claim, this.#context);
      return { requests: deliveries[Symbol.iterator](), left: claim.size, unsent: [] };
    }
    const { requests, unsent } = await this.#planner.plan(claim, terms, wanted);
    return { requests: oneByOne(requests), left: requests.length, unsent };
  }
}

/** Unlike an array's own iterator, this lets go of each item, so that a request which is settled can be collected. */
function* oneByOne<Item>(items: Item[]): Generator<Item> {
  items.reverse();
  while (items.length > 0) yield items.pop() as Item;
}
