import { idempotencyKey } from "../../domain/deliveries/idempotency-key.ts";
import { parseReference } from "../../domain/deliveries/reference.ts";
import type { Context } from "../context.ts";

/**
 * Whether this ledger sent the message with this reference and idempotency key. References repeat
 * between ledgers, so on a shared provider account a bounce in staging would name a real member.
 */
export async function isOwnMessage(
  { ledger, config: { names } }: Context,
  channel: string,
  reference: string,
  key: string,
): Promise<boolean> {
  const deliveryKey = parseReference(reference);
  if (!deliveryKey) return false;
  for await (const entries of ledger.records.entries(deliveryKey)) {
    for (const { campaign, grant } of entries) {
      const message = (await ledger.campaigns.identity(campaign))?.messageIds[deliveryKey.message];
      if (message === undefined) continue;
      const identity = {
        installationId: ledger.installation.id,
        campaign: names.campaigns.stored(campaign),
        period: grant.period,
        memberId: grant.member.member_id,
        message,
      };
      // The channel may have been the message's first step or a fallback, and the key differs between them.
      if (
        [undefined, ...names.channels.all(channel)].some(
          (fallback) => idempotencyKey({ ...identity, fallback }) === key,
        )
      )
        return true;
    }
  }
  return false;
}
