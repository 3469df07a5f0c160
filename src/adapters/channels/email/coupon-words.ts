/** The lines of a layout's coupon box, as Liquid. Each of the `terms` is a condition and the line that it shows. */
export interface CouponWords {
  worth: string;
  codeLabel: string;
  terms: [condition: string, line: string][];
}

const AMOUNT = "{{ coupon.amount | money }}";
const MIN_SPEND = "{{ coupon.min_spend | money }}";
/** With a percentage, the amount is only its cap. */
export const WORTH = `{% if coupon.percent %}{{ coupon.percent }}%{% else %}${AMOUNT}{% endif %}`;

export const ENGLISH: CouponWords = {
  worth: `${WORTH} off`,
  codeLabel: "Your code",
  terms: [
    ["coupon.percent and coupon.amount", `Up to ${AMOUNT} off`],
    ["coupon.min_spend", `On orders of ${MIN_SPEND} or more`],
    ["coupon.expires_at", 'Valid until {{ coupon.expires_at | date: "%B %-d, %Y, %H:%M" }}'],
  ],
};

export const JAPANESE: CouponWords = {
  worth: `${WORTH} OFF`,
  codeLabel: "クーポンコード",
  terms: [
    ["coupon.percent and coupon.amount", `割引上限：${AMOUNT}`],
    ["coupon.min_spend", `${MIN_SPEND}以上のご注文でご利用いただけます`],
    [
      "coupon.expires_at",
      '有効期限：{{ coupon.expires_at | date: "%Y年%-m月%-d日(%a) %H:%M", locale: "ja" }}',
    ],
  ],
};
