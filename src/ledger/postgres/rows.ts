import type { Grant } from "../../campaigns/grant.ts";
import type { Coupon } from "../../coupons/coupon.ts";
import type { Delivery } from "../../delivery/delivery.ts";

/** For a statement that always returns a row. */
export function onlyRow<Row>([row]: readonly Row[]): Row {
  if (row === undefined) throw new Error("The ledger returned no row where it must have one.");
  return row;
}

/** Selects a `Delivery` from `ichido.deliveries d`. */
export const DELIVERY_COLUMNS = `
  d.grant_id as "grantId", d.message, d.snapshot_id::text as "snapshotId", d.channel, d.state, d.attempts,
  ichido.to_ms(d.due_at) as "dueAt", ichido.to_ms(d.uncertain_since) as "uncertainSince",
  d.reason, d.detail, d.provider_id as "providerId"`;

export function deliveryFrom(row: Delivery): Delivery {
  const {
    grantId,
    message,
    snapshotId,
    channel,
    state,
    attempts,
    dueAt,
    uncertainSince,
    reason,
    detail,
    providerId,
  } = row;
  return {
    grantId,
    message,
    snapshotId,
    channel,
    state,
    attempts,
    dueAt,
    uncertainSince,
    reason,
    detail,
    providerId,
  };
}

export interface CouponRow {
  code: string;
  amount: number | null;
  currency: string;
  expires_at: number | null;
  extras: Partial<Coupon> | null;
}

export function couponFrom(
  { amount, currency, expires_at: expiresAt, extras }: Omit<CouponRow, "code">,
  code: string,
): Coupon {
  const coupon = { code, amount, currency, expiresAt };
  return extras ? Object.assign(coupon, extras) : coupon;
}

/** A row of `ichido.granted`. */
export interface GrantRow extends Omit<CouponRow, "code"> {
  code: string | null;
  period: string;
  member: string;
  variant: string | null;
  erased: boolean;
  of_grant: string | null;
}

export function grantFrom(
  row: Omit<GrantRow, "member" | "code">,
  member: string,
  code: string | null,
): Grant {
  const coupon = code === null ? null : couponFrom(row, code);
  if (coupon && row.of_grant) coupon.ofGrant = row.of_grant;
  return {
    period: row.period,
    member: JSON.parse(member),
    coupon,
    variant: row.variant ?? undefined,
    erased: row.erased || undefined,
  };
}

/** Joins the grants `g` of the members listed by $1: one index lookup for each campaign. */
export const GRANTS_OF_MEMBERS = `
  ichido.campaigns campaign, unnest($1::text[]) as wanted,
    lateral (select * from ichido.grants where campaign_id = campaign.id and member_id = wanted offset 0) g`;

/** Joins the cohorts `c` of the campaign named by $1, in the periods listed by $2 or else all. */
export const COHORTS_IN_SCOPE = `
  ichido.campaigns campaign join ichido.cohorts c
    on c.campaign_id = campaign.id and campaign.name = $1 and ($2::text[] is null or c.period = any ($2))`;
