import * as transitions from "../../domain/deliveries/transitions.ts";
import type { Selection } from "../../pipeline/ledger/record-store.ts";
import { IchidoError } from "../../support/errors.ts";
import type { Context } from "../context.ts";
import { restoreForRepeat } from "../members/dropped-fields.ts";
import { operation } from "../operation.ts";
import type { DeliverOptions } from "./deliver.ts";
import { deliverRevised, type RevisionReport } from "./revise.ts";
import { checkedSelection } from "./selection.ts";

export interface ResolveRequest extends Omit<Selection, "states">, DeliverOptions {
  /** `resend` accepts the risk of a duplicate. */
  as: transitions.Resolution;
  /** Needed when no member is named, since the decision cannot be taken back. */
  all?: boolean | undefined;
}

/** Records a person's decision on deliveries whose outcome is unknown. */
export const resolve = operation({
  name: "resolve",
  audit: {
    request: ({ reason, as, all }) => ({ reason, as, all }),
    result: ({ changed }) => ({ changed }),
  },
  async run(context: Context, request: ResolveRequest): Promise<RevisionReport> {
    if (!transitions.RESOLUTIONS.includes(request.as)) {
      throw new IchidoError("usage", `Resolve as one of: ${transitions.RESOLUTIONS.join(", ")}.`);
    }
    if (request.memberId === undefined && !request.all) {
      throw new IchidoError(
        "usage",
        "Name a member with --member, or decide every unknown delivery with --all.",
      );
    }
    const selection = await checkedSelection(context, { ...request, states: ["unknown"] });
    const canGo = request.as === "resend" ? await restoreForRepeat(context, selection) : () => true;
    const revised = await context.ledger.records.revise(
      selection,
      (entry) => (canGo(entry) ? transitions.resolve(entry.delivery, request.as) : null),
      context.clock.now(),
    );
    return deliverRevised(context, selection, revised, {
      ...request,
      detach: request.detach || request.as !== "resend",
    });
  },
});
