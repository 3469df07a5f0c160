import { DateTime } from "luxon";
import { fail, ok, type Result } from "../../support/result.ts";
import { midnightAfter } from "../../support/time.ts";
import type { Member } from "../members/member.ts";
import { amountFinder } from "./amount.ts";
import { FOREIGN_CODE_HINT, foreignCode } from "./code.ts";
import type { Coupon } from "./coupon.ts";
import { expiryOf } from "./expiry.ts";
import { fieldsOfTerms } from "./issuing.ts";
import type { CouponTerms } from "./terms.ts";

const STATES = new Map<string, Coupon["closed"]>([
  ["open", undefined],
  ["unused", undefined],
  ["expired", undefined],
  ["redeemed", "redeemed"],
  ["used", "redeemed"],
  ["void", "void"],
  ["voided", "void"],
]);

/** Finds a column that suggests that the coupon is already used. Ignoring it would allow a second use. */
function unreadState(row: Member): string | undefined {
  const text = (field: string): string => String(row[field] ?? "").toLowerCase();
  return (
    ["status", "state"].find((field) =>
      /^(used|redeemed|void|voided|expired|使用済み?)$/.test(text(field)),
    ) ?? ["used", "redeemed", "used_at"].find((field) => !/^(|0|false|no)$/.test(text(field)))
  );
}

/** Common other names of three columns. An import cannot be redone, so a column that is not read is lost. */
const OTHER_NAMES = {
  code: /^(coupon|voucher|クーポン|コード)$|^(coupon|voucher|promo|discount|クーポン)_?(code|コード|番号)$/,
  amount: /^(coupon|discount)_?(amount|value)$|^(クーポン|割引|値引き?)?金額$|^(割引|値引き?)額$|^額面$/,
  expires_at: /^(coupon_?)?(expir(es|y|ation)(_?(at|on|date))?|valid_?(until|to|through))$|^有効期限$/,
};

function misnamed(row: Member, column: keyof typeof OTHER_NAMES, alias?: string): string | undefined {
  if (row[column] !== undefined) return undefined;
  const field = Object.keys(row).find((each) => each === alias || OTHER_NAMES[column].test(each));
  return field && `${field} would not be read; put its values in a column called ${column}, or remove it`;
}

/**
 * Reads the coupon that an earlier system issued from a row's `code`, `amount`, `expires_at` and
 * `coupon_state`. The campaign's terms fill in the rest. A row with no code has no coupon.
 */
export function importedCouponReader(
  terms: CouponTerms | null,
  now: number,
  zone: string,
): (row: Member) => Result<Coupon | null> {
  const amountOf = terms?.amount === undefined ? () => null : amountFinder(terms.amount);
  const percentOf = terms?.percent === undefined ? () => null : amountFinder(terms.percent);
  const usualExpiry = terms && expiryOf(terms, now, zone);
  const termsReadAnAmount = fieldsOfTerms(terms).some((field) => OTHER_NAMES.amount.test(field));
  const expiries = new Map<string, number>();
  const expiryOn = (day: string): number => {
    if (!expiries.has(day)) expiries.set(day, midnightAfter(DateTime.fromISO(day, { zone })).toMillis());
    return expiries.get(day) as number;
  };
  const unreadAmount = (row: Member): string | undefined =>
    termsReadAnAmount ? undefined : misnamed(row, "amount");

  return (row) => {
    const unread =
      row.code === undefined
        ? misnamed(row, "code", terms?.codeFrom)
        : (misnamed(row, "expires_at") ?? unreadAmount(row));
    if (terms && unread) return fail(unread);
    if (row.code === undefined) return ok(null);
    if (!terms) return fail("it has a code, but the campaign has no coupon");
    const code = foreignCode(row.code);
    if (!code) return fail(`code: ${FOREIGN_CODE_HINT}`);

    const written = String(row.amount ?? "").normalize("NFKC");
    if (written && !/^([1-9]\d{0,8}|[1-9]\d{0,2}(,\d{3}){1,2})$/.test(written)) {
      return fail("amount must be a whole number in the currency's minor unit");
    }
    const amount = written ? Number(written.replaceAll(",", "")) : amountOf(row);
    const percent = percentOf(row);
    if (amount === undefined || percent === undefined)
      return fail("the coupon's worth is unknown; add an amount column");

    const state = String(
      row.coupon_state ?? (row.redeemed_at || row.order_id ? "redeemed" : "open"),
    ).toLowerCase();
    const doubt = row.coupon_state === undefined && state === "open" && unreadState(row);
    if (doubt)
      return fail(`${doubt} may mean that the coupon is spent; say so, or not, in a coupon_state column`);
    if (!STATES.has(state)) return fail("coupon_state must be open, redeemed, expired or void");
    const expiresAt = row.expires_at === undefined ? usualExpiry : expiryOn(String(row.expires_at));
    if (Number.isNaN(expiresAt)) return fail("expires_at must be a date such as 2026-10-31");
    const { currency, minSpend } = terms;
    return ok({
      code,
      amount,
      currency,
      expiresAt: state === "expired" ? Math.min(expiresAt ?? now, now) : expiresAt,
      percent: percent ?? undefined,
      minSpend,
      closed: STATES.get(state),
    });
  };
}
