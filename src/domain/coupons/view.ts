import { isoTime } from "../../support/time.ts";
import type { CouponView } from "../channels/channel.ts";
import type { Coupon } from "./coupon.ts";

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
