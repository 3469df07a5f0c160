import type { Reason } from "../../domain/deliveries/delivery.ts";
import { DAY_MS } from "../../support/units.ts";

/**
 * `published`: its events are on the delivery topic. `short`: some of them never reached the ledger,
 * so it is to be published again. `admitted`: each of its members has a grant.
 */
export type ChunkState = "published" | "short" | "admitted";

export interface ChunkProgress {
  index: number;
  state: ChunkState;
  members: number;
}

/** Why a Pub/Sub message was refused. It is stored because the dead letter does not include the reason. */
export interface RefusedMessage {
  /** A hexadecimal hash of the subscription and the message's body. */
  key: string;
  reason: string;
}

/** A delivery that became `failed`. One that is replayed and fails again is another failure. */
export interface FailedDelivery {
  id: string;
  campaign: string;
  period: string;
  memberId: string;
  channel: string;
  reason: Reason;
  detail: string | null;
  at: number;
}

/** Pub/Sub keeps no message for longer, so a refusal may be forgotten after this. */
export const REFUSAL_KEPT_MS = 31 * DAY_MS;

/** What fan-outs and dead letters keep in the ledger. Every write is safe to repeat. */
export interface ChunkStore {
  /** The chunks of a run that have a state, in index order. */
  progress(runId: string): Promise<ChunkProgress[]>;
  /** `admitted` is final, and reaching it adds the chunk's members to the run's `admitted`. */
  advance(runId: string, chunk: ChunkProgress): Promise<void>;

  /** Keys are distinct. A later reason replaces an earlier one. */
  recordRefusals(refusals: readonly RefusedMessage[], now: number): Promise<void>;
  /** Leaves out keys that have none. */
  refusals(keys: readonly string[]): Promise<RefusedMessage[]>;

  /**
   * An outbox: the commit that makes a delivery `failed` also adds its failure here. This returns
   * some that nobody holds at `now`, and keeps other callers off them until `until`.
   */
  takeFailures(most: number, now: number, until: number): Promise<FailedDelivery[]>;
  /** Removes failures from the outbox, once they are published. */
  forgetFailures(ids: readonly string[]): Promise<void>;
}
