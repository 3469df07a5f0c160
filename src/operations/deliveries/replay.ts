import { checkedSnapshot } from "../../domain/campaigns/check.ts";
import { fieldsOfMessages } from "../../domain/campaigns/needed-fields.ts";
import { reachableStep } from "../../domain/campaigns/snapshot.ts";
import { offerFor } from "../../domain/campaigns/variants.ts";
import * as transitions from "../../domain/deliveries/transitions.ts";
import { droppedAmong } from "../../domain/members/dropped-fields.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import { register } from "../../pipeline/admit/register.ts";
import type { Selection } from "../../pipeline/ledger/record-store.ts";
import { refuseIfRestored } from "../../pipeline/restore/restored-error.ts";
import type { Context } from "../context.ts";
import { restoreFields } from "../members/dropped-fields.ts";
import { operation } from "../operation.ts";
import type { DeliverOptions } from "./deliver.ts";
import { type RevisionReport, reviseAndDeliver } from "./revise.ts";
import { checkedSelection } from "./selection.ts";

export interface ReplayRequest extends Omit<Selection, "states">, DeliverOptions {
  /** Replay cancelled deliveries instead of failed ones. */
  cancelled?: boolean | undefined;
}

/** Sends dead letters again, with today's text and the coupon that each member already has. */
export const replay = operation({
  name: "replay",
  audit: {
    request: ({ reason, cancelled }) => ({ reason, cancelled }),
    result: ({ changed }) => ({ changed }),
  },
  async run(context: Context, request: ReplayRequest): Promise<RevisionReport> {
    await refuseIfRestored(context.ledger);
    const snapshot = checkedSnapshot(context, request.campaign, context.clock.now());
    // Do not register a campaign that was never launched. That would fix its identity, and it has nothing to replay.
    const launched = await context.ledger.campaigns.identity(request.campaign);
    const snapshotId = launched ? await register(context, snapshot) : "";
    const states = [request.cancelled ? "cancelled" : "failed"] as const;
    const wanted = fieldsOfMessages(context.config.channelTypes, snapshot);
    await restoreFields(context, await checkedSelection(context, { ...request, states }), () => wanted);
    if (request.cancelled && request.memberId === undefined) {
      // Clear the runs' cancellation, so that launching the audience again admits the remaining members.
      const { period } = await checkedSelection(context, request);
      await context.ledger.brakes.markRuns(
        request.campaign,
        period === undefined ? undefined : [period],
        null,
      );
    }
    return reviseAndDeliver(
      context,
      { ...request, states },
      ({ grant, delivery, updatedAt }) => {
        const message = offerFor(snapshot, grant.variant).messages[delivery.message];
        const step = message && reachableStep(message, grant.member);
        if (!step || droppedAmong(grant.member, wanted).length > 0) return null;
        const replayed = transitions.replay(delivery, { snapshotId, channel: step.channel });
        const mayReturn = message.steps.some(({ channel }) => channel === delivery.channel);
        if (delivery.reason !== "bounced" || !mayReturn) return replayed;
        // The provider has accepted this key, and would ignore a repeat. Wait until its deduplication window ends.
        const { type, settings } = channelNamed(context.config, delivery.channel);
        return { ...replayed, dueAt: updatedAt + type.dedupeWindowMs(settings) };
      },
      request,
    );
  },
});
