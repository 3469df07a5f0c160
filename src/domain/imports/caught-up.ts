import type { NewGrant } from "../admission/admission.ts";
import { ownCoupon } from "../campaigns/grant.ts";
import type { Coupon } from "../coupons/coupon.ts";
import type { Delivery } from "../deliveries/delivery.ts";
import { skipsToReplay } from "../deliveries/remedies.ts";
import { type Amendment, type GrantRecord, isUnsent } from "../mending/record.ts";

const canStillGo = (delivery: Delivery): boolean =>
  isUnsent(delivery) && (delivery.state !== "skipped" || skipsToReplay(delivery.reason ?? "").length > 0);

/**
 * What an imported row adds to a grant that the ledger has already, or null. The member may have been left out here
 * and served elsewhere, as after the backup of a restored ledger. Mending them would then serve them twice.
 */
export function caughtUp(record: GrantRecord, imported: NewGrant, snapshotId: string): Amendment | null {
  const { member, coupon, variant } = record.grant;
  const open = record.deliveries.filter(canStillGo);
  const untold = open.length === record.deliveries.length;
  const asImported = (before: Delivery): Delivery[] => {
    const first = imported.deliveries[before.message];
    return first ? [{ ...before, ...first, snapshotId, detail: null }] : [];
  };
  if (untold && !coupon && imported.coupon)
    return { ...imported, member, snapshotId, deliveries: open.flatMap(asImported) };

  const deliveries = open.flatMap(asImported).filter(({ reason }) => reason === "imported");
  if (deliveries.length === 0) return null;
  const promised = untold ? asPromised(ownCoupon(record.grant), imported.coupon) : null;
  return { member, variant, coupon: promised ?? coupon, snapshotId: record.snapshotId, deliveries };
}

/** The coupon may have been repriced before its member was told of it. */
function asPromised(own: Coupon | null, told: Coupon | null): Coupon | null {
  if (!own || own.closed || own.code !== told?.code) return null;
  const { amount, percent, minSpend, expiresAt } = told;
  return { ...own, amount, percent, minSpend, expiresAt };
}
