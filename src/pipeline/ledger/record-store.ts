import type { Grant } from "../../domain/campaigns/grant.ts";
import type { Delivery, DeliveryState, Reason } from "../../domain/deliveries/delivery.ts";
import type { DeliveryKey } from "../../domain/deliveries/reference.ts";
import type { Scope } from "./claim-store.ts";
import type { Run } from "./grant-store.ts";

/** Which deliveries to read or change. An omitted field matches every delivery. */
export interface Selection {
  campaign: string;
  period?: string | undefined;
  memberId?: string | undefined;
  channel?: string | undefined;
  states?: readonly DeliveryState[] | undefined;
  reason?: string | undefined;
  /** Leaves out the grants of every other run. Those of no run, such as events', stay in. */
  onlyRuns?: readonly string[] | undefined;
}

/** A selection, one delivery, or a list of different deliveries. A key's id is user input and may be any text. */
export type Chosen = Selection | readonly DeliveryKey[];

export interface Entry {
  campaign: string;
  /** The period that it is counted under. */
  cohort: string;
  grant: Grant & { admittedAt: number };
  delivery: Delivery;
  updatedAt: number;
}

export interface DeliveryKind {
  state: DeliveryState;
  reason: Reason | null;
}

export interface Tally extends DeliveryKind {
  channel: string;
  count: number;
}

export interface CohortCount {
  period: string;
  grants: number;
  coupons: number;
  amount: number;
  currency: string | null;
  tallies: Tally[];
}

export interface HistoryStep extends Pick<Delivery, "grantId" | "message" | "channel" | "state" | "detail"> {
  at: number;
  reason: Reason;
}

export interface Backlog {
  channel: string;
  /** Deliveries that could be claimed now, if the channel is not held. */
  due: number;
  /** Since when the oldest of them has been waiting. */
  dueSince: number | null;
  /** When the next delivery that is not yet due becomes due. */
  nextDueAt: number | null;
}

export interface RecordStore {
  /** The names of the campaigns that have been launched. */
  campaigns(): Promise<string[]>;
  /**
   * Returns counts that are all from one moment. The time that this takes does not grow with the number of
   * members.
   */
  count(campaign: string, periods?: readonly string[]): Promise<CohortCount[]>;
  /**
   * Those of `kinds` that a delivery of the run's own grants has, without reading the deliveries that were sent. A
   * ledger without later steps may give only one reason for each state.
   */
  kindsInRun(run: Run, kinds: readonly DeliveryKind[]): Promise<DeliveryKind[]>;
  /** Leaves out paused campaigns. */
  backlog(now: number, scope?: Scope): Promise<Backlog[]>;
  /** In batches, in order of admission within each period. */
  entries(selection: Chosen): AsyncIterable<Entry[]>;
  /** Oldest first. */
  history(grantIds: readonly string[]): Promise<HistoryStep[]>;
  /** Changes deliveries under lock, a batch at a time; null leaves one alone. Returns the count per cohort. */
  revise(
    selection: Chosen,
    decide: (entry: Entry) => Delivery | null,
    now: number,
  ): Promise<Map<string, number>>;
}
