import type { Expiry, GrantUse } from "../../domain/deliveries/retention.ts";
import type { Member } from "../../domain/members/member.ts";

/**
 * Removes what has grown old. Each removal does one batch, and returns whether more may be left. It costs little when
 * there is nothing to do, and any number of processes may call it at once.
 */
export interface UpkeepStore {
  /** Removes failures from the outbox that happened before `cutoff`. */
  expireFailures(cutoff: number): Promise<boolean>;
  /** Removes the reasons of refused messages that are older than `REFUSAL_KEPT_MS`. */
  expireRefusals(now: number): Promise<boolean>;
  /**
   * Commits what `decide` says of grants that may have been unused since `cutoff`. A grant is asked about again
   * once its `usedAt` is before the cutoff, or after it has been given fields again.
   */
  expireFields(cutoff: number, now: number, decide: (use: GrantUse) => Expiry): Promise<boolean>;
  /** Replaces the members of these grants, by grant id. An erased grant stays as it is. */
  restoreFields(members: ReadonlyMap<string, Member>, now: number): Promise<void>;
}
