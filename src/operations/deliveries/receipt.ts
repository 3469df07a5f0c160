import type { Receipt } from "../../domain/channels/receipt.ts";
import { suppression } from "../../domain/consent/opt-out.ts";
import { parseReference } from "../../domain/deliveries/reference.ts";
import { afterReceipt } from "../../domain/deliveries/transitions.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import type { Entry } from "../../pipeline/ledger/record-store.ts";
import type { Context } from "../context.ts";

/** Records what a provider reports about a message. The caller has checked that it really is the provider. */
export async function recordReceipt(
  { ledger, config, clock }: Context,
  { reference, channel, receipt }: { reference: string; channel: string; receipt: Receipt },
): Promise<"recorded" | "nothing_new" | "not_found"> {
  const key = parseReference(reference);
  if (!key) return "not_found";
  const found: Entry[] = [];
  const revised = await ledger.records.revise(
    key,
    (entry) => {
      if (entry.delivery.channel !== channel) return null;
      found.push(entry);
      return afterReceipt(entry.delivery, receipt);
    },
    clock.now(),
  );

  const [entry] = found;
  if (!entry) return "not_found";
  if (receipt.deadAddress) {
    const step = { channel, address: channelNamed(config, channel).type.address };
    const suppressions = suppression(
      ledger.installation.secret,
      entry.grant.member,
      step,
      receipt.detail ?? "bounced",
      clock.now(),
    );
    if (suppressions.length > 0) await ledger.consent.add(suppressions);
  }
  return revised.size > 0 ? "recorded" : "nothing_new";
}
