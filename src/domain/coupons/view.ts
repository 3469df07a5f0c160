import { isoTime } from "../../support/time.ts";
import type { Coupon } from "./coupon.ts";

/** A coupon as templates and providers see it. */
export interface CouponView {
  code: string;
  /** In the currency's minor unit. Null for a percentage discount that has no cap. */
  amount: number | null;
  currency: string;
  percent?: number;
  min_spend?: number;
  /** ISO 8601 with the project's offset: the last second of validity. Null if it never expires. */
  expires_at: string | null;
}

/** Shows the last second of validity, as members read it: 23:59:59 on the last day, not 00:00 on the next. */
export function viewCoupon(
  { code, amount, currency, expiresAt, percent, minSpend }: Coupon,
  zone: string,
): CouponView {
  const view: CouponView = {
    code,
    amount,
    currency,
    expires_at: expiresAt === null ? null : isoTime(expiresAt - 1, zone),
  };
  if (percent !== undefined) view.percent = percent;
  if (minSpend !== undefined) view.min_spend = minSpend;
  return view;
}
