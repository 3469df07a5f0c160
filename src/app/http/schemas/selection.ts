import { z } from "zod";
import type { DeliveryState } from "../../../domain/deliveries/delivery.ts";
import type { Selection } from "../../../pipeline/ledger/record-store.ts";
import { period, reason, state, text } from "./common.ts";

/** The parameters that pick some of a campaign's deliveries, named as the commands' options are. */
export const filter = z.strictObject({
  period,
  member: text.optional(),
  channel: text.optional(),
  reason: reason.optional(),
});

export const filterByState = filter.extend({
  state: z
    .union([state, z.array(state)])
    .optional()
    .describe("May be repeated."),
});

export function selectionOf(
  { campaign }: { campaign: string },
  given: z.output<typeof filter> & { state?: DeliveryState | DeliveryState[] | undefined },
): Selection {
  const { period, member, channel, reason, state } = given;
  return { campaign, period, memberId: member, channel, reason, states: state && [state].flat() };
}
