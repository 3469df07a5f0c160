import { DateTime } from "luxon";
import { midnightAfter } from "../../support/time.ts";
import { duration } from "../../support/units.ts";
import type { CouponTerms } from "./terms.ts";

/** The first moment at which a coupon issued now is no longer valid, or null if there is none. */
export function expiryOf(terms: CouponTerms, issuedAt: number, zone: string): number | null {
  const ends: DateTime[] = [];
  if (terms.validUntil) ends.push(midnightAfter(DateTime.fromISO(terms.validUntil, { zone })));
  if (terms.validFor) ends.push(endAfter(DateTime.fromMillis(issuedAt, { zone }), terms.validFor));
  return ends.length > 0 ? Math.min(...ends.map((end) => end.toMillis())) : null;
}

function endAfter(start: DateTime, validFor: string): DateTime {
  if (validFor.endsWith("d")) return midnightAfter(start.plus({ days: Number.parseInt(validFor, 10) }));
  return start.plus(duration.parse(validFor)).endOf("second").plus(1);
}
