import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { memberSubject, type OptOut } from "../../domain/consent/opt-out.ts";
import { linkSecretOf, verifyReference } from "../../domain/deliveries/reference.ts";
import { positionOf } from "../../domain/deliveries/screening.ts";
import type { AddressField } from "../../domain/members/member.ts";
import type { Context } from "../context.ts";
import { recordOptOuts } from "./consent.ts";

/** The channel that the link came by, or all marketing. */
export type UnsubscribeScope = "channel" | "all";

/** What the holder of an unsubscribe link may see. Mail can be forwarded, so nothing here identifies the member. */
export interface Subscription {
  sender: Snapshot["sender"];
  /** The kind of address that the link was sent to. */
  field: AddressField | null;
  stopped: UnsubscribeScope | null;
}

interface Link extends Omit<Subscription, "stopped"> {
  memberId: string;
  channel: string;
}

/** Null for a token that this project did not make. It changes nothing. */
export async function subscriptionOf(context: Context, token: string): Promise<Subscription | null> {
  const link = await follow(context, token);
  return link && describe(context, link);
}

export async function unsubscribe(
  context: Context,
  token: string,
  scope: UnsubscribeScope,
): Promise<Subscription | null> {
  const link = await follow(context, token);
  if (!link) return null;
  const { memberId, channel, field } = link;
  const optOut: OptOut = {
    subject: memberSubject(memberId),
    kind: "opt_out",
    memberId,
    ...(scope === "all" ? { channel: null, field: null } : { channel, field }),
    source: "unsubscribe link",
    reason: null,
    at: context.clock.now(),
  };
  await recordOptOuts(context, [optOut], []);
  return describe(context, link);
}

/** Uses the message's snapshot, so that a link still works after its campaign or channel is removed from the config. */
async function follow(context: Context, token: string): Promise<Link | null> {
  const { ledger, config } = context;
  const key = verifyReference(linkSecretOf(ledger.installation), token);
  if (!key) return followFormer(context, token);
  for await (const [entry] of ledger.records.entries([key])) {
    if (!entry) continue;
    const snapshot = await ledger.campaigns.snapshot(entry.delivery.snapshotId);
    const { channel, address: field } = positionOf(snapshot, entry).step;
    return {
      memberId: entry.grant.member.member_id,
      channel,
      field,
      sender: config.sender ?? snapshot.sender,
    };
  }
  return null;
}

/** For a link that was sent before the project moved to this ledger. */
async function followFormer({ ledger, config }: Context, token: string): Promise<Link | null> {
  if (!ledger.installation.linkSecret || !/^[0-9A-Za-z]{1,99}$/.test(token)) return null;
  const link = await ledger.succession.link(token);
  if (!link) return null;
  return { ...link, channel: config.names.channels.today(link.channel), sender: config.sender ?? null };
}

async function describe(
  { ledger }: Context,
  { memberId, channel, field, sender }: Link,
): Promise<Subscription> {
  const optOuts = await ledger.consent.find([memberSubject(memberId)]);
  const refused = new Set(optOuts.map((optOut) => optOut.channel));
  if (refused.has(null)) return { sender, field, stopped: "all" };
  return { sender, field, stopped: refused.has(channel) ? "channel" : null };
}
