import type { Coupon } from "../coupons/coupon.ts";
import type { Member } from "../members/member.ts";

/** The record that a member was admitted to a campaign and period. */
export interface Grant {
  period: string;
  member: Member;
  coupon: Coupon | null;
  /** The arm of the experiment that the member is in, if the campaign has one. */
  variant?: string | undefined;
  /** The member's personal data is gone; only the id is left. */
  erased?: boolean | undefined;
}

/** The coupon that the grant issued. A reminder has none: it tells of another grant's. */
export const ownCoupon = ({ coupon }: Pick<Grant, "coupon">): Coupon | null =>
  coupon?.ofGrant ? null : coupon;
