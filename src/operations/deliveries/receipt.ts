import type { Receipt } from "../../domain/channels/receipt.ts";
import { isBounce, isComplaint } from "../../domain/consent/bounces.ts";
import { type OptOut, suppression } from "../../domain/consent/opt-out.ts";
import { parseReference } from "../../domain/deliveries/reference.ts";
import { afterReceipt } from "../../domain/deliveries/transitions.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import type { ConsentStore } from "../../pipeline/ledger/consent-store.ts";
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
      receipt.detail ?? (receipt.kind === "bounced" ? "bounced" : "complaint"),
      clock.now(),
    );
    for (const each of suppressions) await suppress(ledger.consent, each);
  }
  return revised.size > 0 ? "recorded" : "nothing_new";
}

/** A complaint takes the place of an earlier bounce, or lifting the bounce would lose it. */
async function suppress(consent: ConsentStore, added: OptOut): Promise<void> {
  const { memberId, subject, channel, at } = added;
  if ((await consent.add([added])).length > 0 || isBounce(added)) return;
  const earlier = await consent.find([subject]);
  if (earlier.some((each) => each.memberId === memberId && isComplaint(each))) return;
  await consent.remove(memberId, { kind: "suppression", subject, channel: channel ?? undefined }, at);
  await consent.add([added]);
}
