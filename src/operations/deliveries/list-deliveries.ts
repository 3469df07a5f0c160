import type { Selection } from "../../pipeline/ledger/record-store.ts";
import { VIEWERS } from "../actor.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";
import { type DeliveryRow, deliveryRow } from "./export.ts";
import { checkedSelection } from "./selection.ts";

/** Reading a page also reads all the pages before it. Beyond this offset, narrow the selection or export it. */
export const LARGEST_OFFSET = 10_000;

export interface DeliveryPage {
  /** Coupon codes are left out, because a list of them is worth money. */
  deliveries: Omit<DeliveryRow, "code">[];
  /** The `offset` of the next page, or null on the last. */
  next: number | null;
}

/** A page of a campaign's deliveries, in order of admission. */
export const listDeliveries = operation({
  name: "listDeliveries",
  roles: VIEWERS,
  audit: false,
  async run(
    context: Context,
    { offset, limit, ...selection }: Selection & { offset: number; limit: number },
  ): Promise<DeliveryPage> {
    const chosen = await checkedSelection(context, selection);
    const deliveries: DeliveryPage["deliveries"] = [];
    let position = 0;
    for await (const entries of context.ledger.records.entries(chosen)) {
      for (const entry of entries) {
        if (position++ < offset) continue;
        if (deliveries.length === limit) return { deliveries, next: offset + limit };
        const { code: _code, ...row } = deliveryRow(entry, context.config.timezone, context.clock.now());
        deliveries.push(row);
      }
    }
    return { deliveries, next: null };
  },
});
