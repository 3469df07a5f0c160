import type { BatchOutcome } from "../../domain/channels/channel.ts";
import type { Outcome } from "../../domain/channels/outcome.ts";
import { suppression } from "../../domain/consent/opt-out.ts";
import { afterRequest, isOneOutcome, summaryOf } from "../../domain/deliveries/batches.ts";
import type { Breaker, Hold } from "../../domain/deliveries/breaker.ts";
import type { Delivery } from "../../domain/deliveries/delivery.ts";
import { observeRequest } from "../../domain/deliveries/observe-request.ts";
import type { Claimed, Position } from "../../domain/deliveries/screening.ts";
import { afterAttempt } from "../../domain/deliveries/transitions.ts";
import type { Lease } from "./leases.ts";
import type { PlannedRequest } from "./plan-requests.ts";
import type { Recorder } from "./recorder.ts";
import type { OpenChannel, WorkerContext } from "./worker-context.ts";

export interface ClaimOfRequest {
  lease: Lease;
  /** When its facts were asked for. A doubt counts from then, so that any later change to a coupon is noticed. */
  claimedAt: number;
  /** Set only on the single-delivery claim that tests a held channel. */
  onTrial?(outcome: Outcome): void;
}

/** Passes a provider's answer to the breaker, the counters and the recorder. Each method returns the hold that it starts. */
export class Answers {
  readonly #openChannel: OpenChannel;
  readonly #context: WorkerContext;
  readonly #breaker: Breaker;
  readonly #recorder: Recorder;

  constructor(openChannel: OpenChannel, context: WorkerContext, breaker: Breaker, recorder: Recorder) {
    this.#openChannel = openChannel;
    this.#context = context;
    this.#breaker = breaker;
    this.#recorder = recorder;
  }

  ofSingle(
    claim: ClaimOfRequest,
    claimed: Claimed,
    answer: Outcome,
    startedAt: number,
    position: Position,
  ): Hold | null {
    const { delivery } = claimed;
    const now = this.#context.clock.now();
    const outcome = this.#breaker.interpret(answer);
    const hold = this.#breaker.observe(delivery, outcome, now, startedAt);
    this.#noteDeadAddress(claimed, position, outcome, now);
    this.#countMail(claimed, outcome, startedAt);
    this.#recorder.add(claim.lease, () => {
      const counts = this.#breaker.counts(delivery, outcome, startedAt);
      const attempt = { outcome, startedAt: claim.claimedAt, counts, fallback: position.fallback };
      return afterAttempt(delivery, attempt, this.#openChannel.policy, now);
    });
    claim.onTrial?.(outcome);
    return hold;
  }

  ofPlanned(
    claim: ClaimOfRequest,
    request: PlannedRequest,
    answer: BatchOutcome,
    startedAt: number,
  ): Hold | null {
    const { policy } = this.#openChannel;
    const now = this.#context.clock.now();
    const isOwn = (_: unknown, at: number): boolean => !request.members[at]?.reported;
    const members = request.members.filter(isOwn);
    // The answer to a request of one is that message's own.
    const answers = request.members.length === 1 && isOneOutcome(answer) ? [answer] : answer;
    const own = isOneOutcome(answers) ? answers : answers.filter(isOwn);
    const { outcome, hold } = observeRequest(this.#breaker, policy, members, own, { startedAt, now });
    if (!isOneOutcome(outcome)) {
      for (const [at, { claimed, position }] of members.entries())
        this.#noteDeadAddress(claimed, position, outcome[at] as Outcome, now);
    }
    // After a refusal of the whole request, its members are sent again in other groups.
    if (!isOneOutcome(outcome) || outcome.kind === "accepted") {
      for (const [at, { claimed }] of members.entries())
        this.#countMail(claimed, isOneOutcome(outcome) ? outcome : (outcome[at] as Outcome), startedAt);
    }
    this.#recordRequest(claim, { key: request.key, members }, outcome, { startedAt, now });
    claim.onTrial?.(summaryOf(outcome));
    return hold;
  }

  /** What waits for the ledger holds no message and no grant, so that those are freed while they are young. */
  #recordRequest(
    { lease, claimedAt }: ClaimOfRequest,
    { key, members }: PlannedRequest,
    outcome: BatchOutcome,
    { startedAt, now }: { startedAt: number; now: number },
  ): void {
    const tried = members.map(({ delivery, fallback }) => ({ delivery, fallback }));
    const counts = (delivery: Delivery, each: Outcome): boolean =>
      this.#breaker.counts(delivery, each, startedAt);
    const attempt = { key, outcome, startedAt: claimedAt, counts };
    this.#recorder.add(lease, () => afterRequest(tried, attempt, this.#openChannel.policy, now));
  }

  #noteDeadAddress({ grant }: Claimed, { step }: Position, outcome: Outcome, now: number): void {
    if (outcome.kind !== "rejected" || !outcome.deadAddress) return;
    const { secret } = this.#context.ledger.installation;
    this.#recorder.suppress(suppression(secret, grant.member, step, outcome.detail, now));
  }

  #countMail({ delivery }: Claimed, outcome: Outcome, startedAt: number): void {
    const { mailCounters, snapshots } = this.#context;
    const counter = mailCounters.get(this.#openChannel.name);
    counter?.count(snapshots.get(delivery.snapshotId).renderer.snapshot.campaign, outcome, startedAt);
  }
}
