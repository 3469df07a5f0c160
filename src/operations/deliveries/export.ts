import { type CouponState, stateOf } from "../../domain/coupons/coupon.ts";
import { viewCoupon } from "../../domain/coupons/view.ts";
import type { DeliveryState, Reason } from "../../domain/deliveries/delivery.ts";
import type { Entry, Selection } from "../../pipeline/ledger/record-store.ts";
import { csvText } from "../../support/csv-output.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";
import { streamingOperation } from "../operation.ts";
import { checkedSelection } from "./selection.ts";

/** One delivery, flat. */
export interface DeliveryRow {
  member_id: string;
  period: string;
  channel: string;
  state: DeliveryState;
  reason: Reason | null;
  code: string | null;
  amount: number | null;
  currency: string | null;
  percent: number | null;
  expires_at: string | null;
  coupon_state: CouponState | null;
  variant: string | null;
  attempts: number;
  detail: string | null;
  provider_id: string | null;
  admitted_at: string;
  updated_at: string;
}

const COLUMNS = [
  "member_id",
  "period",
  "channel",
  "state",
  "reason",
  "code",
  "amount",
  "currency",
  "percent",
  "expires_at",
  "coupon_state",
  "variant",
  "attempts",
  "detail",
  "provider_id",
  "admitted_at",
  "updated_at",
] as const satisfies (keyof DeliveryRow)[];

/** A campaign's deliveries, in batches, however many there are. */
export const exportDeliveries = streamingOperation({
  name: "export",
  audit: { request: ({ states, reason }) => ({ state: states?.toString(), reason }) },
  async *run(context: Context, selection: Selection): AsyncGenerator<DeliveryRow[]> {
    const chosen = await checkedSelection(context, selection);
    for await (const entries of context.ledger.records.entries(chosen)) {
      yield entries.map((entry) => deliveryRow(entry, context.config.timezone, context.clock.now()));
    }
  },
});

export async function* exportText(
  batches: AsyncIterable<DeliveryRow[]>,
  format: "csv" | "jsonl",
): AsyncGenerator<string> {
  // The header is not written until the first batch is read, so that a refused export writes nothing.
  let start = format === "csv" ? csvText(COLUMNS) : "";
  for await (const rows of batches) {
    yield start +
      (format === "csv" ? csvText(COLUMNS, rows) : rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    start = "";
  }
  if (start) yield start;
}

export function deliveryRow({ grant, delivery, updatedAt }: Entry, zone: string, now: number): DeliveryRow {
  const coupon = grant.coupon && viewCoupon(grant.coupon, zone);
  return {
    member_id: grant.member.member_id,
    period: grant.period,
    channel: delivery.channel,
    state: delivery.state,
    reason: delivery.reason,
    code: coupon?.code ?? null,
    amount: coupon?.amount ?? null,
    currency: coupon?.currency ?? null,
    percent: coupon?.percent ?? null,
    expires_at: coupon?.expires_at ?? null,
    coupon_state: grant.coupon && stateOf(grant.coupon, now),
    variant: grant.variant ?? null,
    attempts: delivery.attempts,
    detail: delivery.detail,
    provider_id: delivery.providerId,
    admitted_at: isoTime(grant.admittedAt, zone),
    updated_at: isoTime(updatedAt, zone),
  };
}
