import { randomUUID } from "node:crypto";
import type { Batching } from "../../domain/channels/channel.ts";
import {
  batchInDoubt,
  type Candidate,
  digestOf,
  intoRequests,
  isReported,
  leaveBatch,
} from "../../domain/deliveries/batches.ts";
import type { Delivery } from "../../domain/deliveries/delivery.ts";
import { type Claimed, type Position, positionOf } from "../../domain/deliveries/screening.ts";
import { defer, receiverInDoubt, release } from "../../domain/deliveries/transitions.ts";
import { groupBy } from "../../support/collections.ts";
import { charactersIn } from "../../support/text.ts";
import type { GatheredBatch, RequestRecord } from "../ledger/batch-store.ts";
import type { Claim } from "../ledger/claim-store.ts";
import { withConsentFacts } from "./consent-facts.ts";
import { composeSend, type PreparedSend, prepareSend } from "./prepare-send.ts";
import type { OpenChannel, WorkerContext } from "./worker-context.ts";

export interface PlannedMessage extends Candidate {
  claimed: Claimed;
  position: Position;
  /** The provider has reported it. It is in a repeat only so that the bytes stay the same. */
  reported: boolean;
}

export interface PlannedRequest {
  /** Set on a batch that the provider recognises by one key. */
  key: string | undefined;
  members: PlannedMessage[];
}

export interface Plan {
  requests: PlannedRequest[];
  /** The next states of the deliveries that are in no request. */
  unsent: Delivery[];
}

/** What the planner needs to know of how a claim was made. */
export interface ClaimTerms {
  token: string;
  now: number;
  recordsFirst: boolean;
}

/** Enough for a few variants of one message, each of which needs its own request. */
const SPARE_REQUESTS = 4;
/** Planned messages wait as finished text. These bound their memory, whatever the concurrency. */
const MOST_MESSAGES = 10_000;
const MOST_CHARACTERS = 5_000_000;
/** Claims in which everybody is skipped show no size, and must not stay small. */
const MOST_WHILE_SKIPPING = 1000;

/** Turns the claims of a channel that batches into requests. */
export class RequestPlanner {
  /** How many deliveries to claim for each request. */
  membersPerRequest: number;
  /** How many messages the channel may hold at once. It is 0 until the first claim has shown their size. */
  mostHeld = 0;
  /**
   * While batches are being recorded, single messages are recorded with them. A crash then leaves in doubt only
   * what was recorded. Without this, a whole claim would have to be repeated one message at a time.
   */
  recordsFirst: boolean;
  readonly #batching: Batching;
  readonly #openChannel: OpenChannel;
  readonly #context: WorkerContext;

  constructor(batching: Batching, openChannel: OpenChannel, context: WorkerContext) {
    this.#batching = batching;
    this.#openChannel = openChannel;
    this.#context = context;
    this.membersPerRequest = batching.most;
    this.recordsFirst = batching.keyedBy === "request" && batching.most > 1;
  }

  /** When this resolves, the ledger has all that it needs to repeat any of the requests. */
  async plan(claim: Claim, terms: ClaimTerms, requestsWanted: number): Promise<Plan> {
    const byBatch = groupBy(claim.deliveries, ({ delivery }) => batchInDoubt(delivery));
    const free = byBatch.get(undefined) ?? [];
    byBatch.delete(undefined);
    const inDoubt = await Promise.all(
      [...byBatch].map(([key, own]) => this.#gather(key as string, own, terms)),
    );
    const deliveries = free.concat(inDoubt.flatMap(({ members }) => members.filter(({ held }) => held)));
    // This adds the facts to the objects that it is given.
    await withConsentFacts({ ...claim, deliveries }, this.#context);

    const plan: Plan = { requests: [], unsent: [] };
    for (const batch of inDoubt) this.#planRepeat(batch, plan);
    const requests = this.#group(free, plan.unsent);
    this.#learn(requests, requestsWanted);
    if (await this.#record(requests, terms)) plan.requests.push(...requests);
    else
      plan.unsent.push(
        ...requests.flatMap(({ members }) => members.map(({ delivery }) => release(delivery))),
      );
    this.#learnSize(plan.requests);
    return plan;
  }

  #learnSize(requests: readonly PlannedRequest[]): void {
    const sizes = requests.map(({ members }) => charactersIn(members[0]?.outgoing.payload));
    if (sizes.length > 0) this.mostHeld = Math.min(MOST_MESSAGES, MOST_CHARACTERS / Math.max(...sizes));
    else this.mostHeld ||= MOST_WHILE_SKIPPING;
  }

  #group(free: readonly Claimed[], unsent: Delivery[]): PlannedRequest[] {
    const now = this.#context.clock.now();
    const messages: PlannedMessage[] = [];
    for (const claimed of free) {
      const prepared = this.#prepare(claimed, now);
      if (prepared.send) messages.push(plannedMessage(claimed, prepared, false));
      else unsent.push(prepared.next);
    }
    const keyed = this.#batching.keyedBy === "request";
    return intoRequests(messages, this.#batching).map((members) => ({
      key: keyed && members.length > 1 ? randomUUID() : undefined,
      members,
    }));
  }

  /** Where content decides who may share a request, only the last claim shows how full the requests will be. */
  #learn(requests: readonly PlannedRequest[], wanted: number): void {
    const { most, groupOf } = this.#batching;
    if (requests.length === 0) return;
    this.recordsFirst = requests.some(({ key }) => key !== undefined);
    if (!groupOf) return;
    const members = requests.reduce((sum, request) => sum + request.members.length, 0);
    const average = Math.ceil(members / requests.length);
    // A claim may have been too small to show how much is shared, so claims grow until they make too many requests.
    const mayBeFuller = requests.length <= wanted + SPARE_REQUESTS;
    this.membersPerRequest = Math.min(
      most,
      mayBeFuller ? Math.max(2 * average, this.membersPerRequest) : average,
    );
  }

  async #record(
    requests: readonly PlannedRequest[],
    { token, now, recordsFirst }: ClaimTerms,
  ): Promise<boolean> {
    const records = requests.flatMap(({ key, members }): RequestRecord[] => {
      const deliveries = members.map(({ delivery }) => delivery);
      if (key) return [{ batch: { key, digest: digestOfMembers(members) }, members: deliveries }];
      return recordsFirst && deliveries[0]?.uncertainSince === null ? [{ members: deliveries }] : [];
    });
    const { policy } = this.#openChannel;
    const receiverOf = ({ batch, members }: RequestRecord): string =>
      batch ? policy.receiver : receiverInDoubt(members[0] as Delivery, policy.receiver);
    // Nearly always there is one group.
    for (const [receiver, group] of groupBy(records, receiverOf)) {
      const recording = {
        token,
        requests: group,
        receiver,
        since: now,
        keepUntil: now + policy.dedupeWindowMs,
      };
      if (!(await this.#context.ledger.capabilities.batches?.record(recording))) return false;
    }
    return true;
  }

  async #gather(key: string, own: readonly Claimed[], { token, now }: ClaimTerms): Promise<BatchInDoubt> {
    const store =
      this.#batching.keyedBy === "request" ? this.#context.ledger.capabilities.batches : undefined;
    const gathered = await store?.gather(key, token, now);
    return { key, ...(gathered ?? { members: own.map((claimed) => ({ ...claimed, held: true })) }) };
  }

  /** A batch in doubt goes again exactly as it was, or waits as a whole, or does not go. */
  #planRepeat({ key, digest, members }: BatchInDoubt, plan: Plan): void {
    const now = this.#context.clock.now();
    const held = members.filter((member) => member.held);
    // Another worker claimed a member too, and has gathered the batch.
    if (held.length === 0) return;

    const messages: PlannedMessage[] = [];
    const stopped = new Map<Claimed, Delivery>();
    for (const member of members) {
      const { delivery, grant } = member;
      if (delivery.batchKey !== key || !(member.held || (isReported(delivery) && !grant.erased))) continue;
      const prepared = member.held ? this.#prepare(member, now) : this.#compose(member);
      if (prepared.send) messages.push(plannedMessage(member, prepared, !member.held));
      else if (member.held) stopped.set(member, prepared.next);
    }
    if (digestOfMembers(messages) === digest) {
      plan.requests.push({ key, members: messages });
      return;
    }

    const stops = [...stopped.values()];
    const wait = stops.every(({ state }) => state === "pending") ? stops[0] : undefined;
    for (const member of held) {
      const own = stopped.get(member);
      if (wait) plan.unsent.push(defer(member.delivery, wait.dueAt ?? now, wait.reason ?? "no_answer"));
      else if (own && own.state !== "pending") plan.unsent.push(own);
      else plan.unsent.push(leaveBatch(member.delivery, this.#openChannel.policy));
    }
  }

  #prepare(claimed: Claimed, now: number): PreparedSend {
    const { snapshots, ledger } = this.#context;
    const compiled = snapshots.get(claimed.delivery.snapshotId);
    return prepareSend(claimed, compiled, this.#openChannel, ledger.installation, now);
  }

  #compose(claimed: Claimed): PreparedSend {
    const { snapshots, ledger } = this.#context;
    const compiled = snapshots.get(claimed.delivery.snapshotId);
    const position = positionOf(compiled.renderer.snapshot, claimed);
    return composeSend(claimed, position, compiled, this.#openChannel, ledger.installation);
  }
}

/** It has no digest if the ledger no longer stores it. */
type BatchInDoubt = { key: string; digest?: string } & Pick<GatheredBatch, "members">;

const digestOfMembers = (members: readonly PlannedMessage[]): string =>
  digestOf(members.map(({ outgoing }) => outgoing));

function plannedMessage(
  claimed: Claimed,
  { outgoing, position }: Extract<PreparedSend, { send: true }>,
  reported: boolean,
): PlannedMessage {
  return { claimed, delivery: claimed.delivery, outgoing, position, fallback: position.fallback, reported };
}
