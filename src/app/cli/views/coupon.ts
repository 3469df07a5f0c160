import type { CouponDetails } from "../../../operations/coupons/coupons.ts";
import { formatMoney } from "../../../support/money.ts";

export function describeWorth({
  amount,
  currency,
  percent,
}: {
  amount: number | null;
  currency: string;
  percent?: number | null;
}): string {
  const money = amount === null ? undefined : formatMoney(amount, currency);
  return percent ? `${percent}%${money ? `, up to ${money}` : ""}` : (money ?? "");
}

export function describeCoupon(coupon: CouponDetails): string {
  const { code, state, currency, min_spend, expires_at } = coupon;
  const parts = [
    `coupon ${code} for ${describeWorth(coupon)}`,
    min_spend && `on orders from ${formatMoney(min_spend, currency)}`,
    expires_at && `valid until ${expires_at}`,
  ];
  return `${parts.filter(Boolean).join(", ")} (${state})`;
}

export function describeCouponHistory({ history }: CouponDetails): string[] {
  return history.map(
    ({ at, kind, code, order_id, note }) =>
      `  ${at}  ${code}: ${kind}${order_id ? `, order ${order_id}` : ""}${note ? ` (${note})` : ""}`,
  );
}
