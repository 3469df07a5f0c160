import { DateTime } from "luxon";
import { fail, ok, type Result } from "../../support/result.ts";
import { midnightAfter } from "../../support/time.ts";
import { type Grain, periodOf } from "../campaigns/period.ts";
import { expiryOf } from "../coupons/expiry.ts";
import type { CouponTerms } from "../coupons/terms.ts";

/** The first moment after the last valid day or second. NaN if the text is neither. */
export function writtenExpiry(text: string, zone: string): number {
  const last = DateTime.fromISO(text, { zone });
  return (text.includes("T") ? last.endOf("second").plus(1) : midnightAfter(last)).toMillis();
}

/**
 * The expiry of a coupon whose row gives none. It fails if the coupon may have expired in the earlier system, because
 * today's terms would then make it valid again.
 */
export function impliedExpiry(
  terms: CouponTerms,
  { grain, period, admittedAt }: { grain: Grain; period: string; admittedAt: number | undefined },
  now: number,
  zone: string,
): Result<number | null> {
  const expiry = expiryOf(terms, admittedAt ?? now, zone);
  if (expiry === null || expiry <= now) return ok(expiry);
  const hasDates = grain !== "ever" && grain !== "event";
  const ambiguous = "the expiry is ambiguous, as the coupon may have expired; add";
  if (terms.validFor) {
    const earliest = admittedAt ?? (hasDates ? DateTime.fromISO(period, { zone }).toMillis() : 0);
    return (expiryOf(terms, earliest, zone) ?? expiry) > now
      ? ok(expiry)
      : fail(`${ambiguous} its last valid day as expires_at, or the time of its issue as admitted_at`);
  }
  // Today's `validUntil` says nothing about the coupons of an earlier period.
  const current = periodOf(grain, new Date(now).toISOString(), zone);
  return hasDates && current.ok && period < current.value
    ? fail(`${ambiguous} its last valid day as expires_at`)
    : ok(expiry);
}
