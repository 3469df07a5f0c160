import { keepOnly } from "../members/dropped-fields.ts";
import type { Member } from "../members/member.ts";
import type { DeliveryState } from "./delivery.ts";

/** What a ledger knows about when a grant was used. */
export interface GrantUse {
  member: Member;
  admittedAt: number;
  deliveries: readonly { state: DeliveryState; updatedAt: number }[];
  /** When its coupon was last redeemed, reversed, voided or reissued. */
  couponChangedAt: number | null;
}

/** What is left of the member, or else the grant's last use, which is too recent. */
export type Expiry = { member: Member } | { usedAt: number };

const NO_FIELDS = new Set<string>();

/** Drops a member's fields if the grant was last used before `cutoff`. A message that waits to be sent is a use now. */
export function decideExpiry(use: GrantUse, cutoff: number, now: number): Expiry {
  const usedAt = Math.max(
    use.admittedAt,
    use.couponChangedAt ?? use.admittedAt,
    ...use.deliveries.map(({ state, updatedAt }) =>
      state === "pending" || state === "sending" ? now : updatedAt,
    ),
  );
  return usedAt < cutoff ? { member: keepOnly(use.member, NO_FIELDS) } : { usedAt };
}
