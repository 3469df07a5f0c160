import { groupBySubject } from "../../domain/consent/look-up.ts";
import { addressSubjects, bindings, memberSubject, type OptOut } from "../../domain/consent/opt-out.ts";
import type { Member } from "../../domain/members/member.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import { IchidoError } from "../../support/errors.ts";
import { suggest } from "../../support/problems.ts";
import { storable } from "../../support/text.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";
import { requireMemberId } from "../member-id.ts";
import { operation } from "../operation.ts";

export interface OptOutRequest {
  memberId: string;
  /** Default: every channel. */
  channel?: string | undefined;
  reason?: string | undefined;
  /** How it came, for the record. Default: "operator". */
  source?: string | undefined;
}

export interface OptOutView extends Pick<OptOut, "kind" | "channel" | "source" | "reason"> {
  at: string;
  removedAt: string | null;
}

export interface ConsentReport {
  memberId: string;
  changed: boolean;
  /** Those in force afterwards. */
  optOuts: OptOutView[];
}

/** Stops marketing to a member, and to anyone else at their addresses. */
export const addOptOut = operation({
  name: "addOptOut",
  audit: { result: ({ changed }) => ({ changed }) },
  async run(context: Context, request: OptOutRequest): Promise<ConsentReport> {
    const memberId = requireMemberId(request.memberId);
    const problem = channelProblem(context, request.channel);
    if (problem) throw new IchidoError("usage", problem);
    const changed = (await recordOptOuts(context, [optOutOf(context, { ...request, memberId })], [])) > 0;
    return consentReport(context, memberId, changed);
  },
});

/** With `suppressed`, it lifts the blocks on addresses that providers reported dead instead. */
export const removeOptOut = operation({
  name: "removeOptOut",
  audit: { request: ({ suppressed }) => ({ suppressed }), result: ({ changed }) => ({ changed }) },
  async run(
    context: Context,
    {
      memberId,
      channel,
      suppressed,
    }: Pick<OptOutRequest, "memberId" | "channel"> & { suppressed?: boolean | undefined },
  ): Promise<ConsentReport> {
    const id = requireMemberId(memberId);
    const removed = await context.ledger.consent.remove(
      id,
      { kind: suppressed ? "suppression" : "opt_out", channel },
      context.clock.now(),
    );
    return consentReport(context, id, removed > 0);
  },
});

/** A member's own opt-outs and suppressions, oldest first. The copies for their addresses are left out. */
export async function optOutsOf({ ledger, config }: Context, memberId: string): Promise<OptOutView[]> {
  return (await ledger.consent.ofMember(memberId))
    .filter(({ kind, subject }) => kind === "suppression" || subject === memberSubject(memberId))
    .map(({ kind, channel, source, reason, at, removedAt }) => ({
      kind,
      channel,
      source,
      reason,
      at: isoTime(at, config.timezone),
      removedAt: removedAt === null ? null : isoTime(removedAt, config.timezone),
    }));
}

export function channelProblem({ config }: Context, channel: string | undefined): string | null {
  if (channel === undefined || Object.hasOwn(config.channels, channel)) return null;
  return `there is no channel ${JSON.stringify(channel.slice(0, 64))}; ${suggest(channel, Object.keys(config.channels))}`;
}

export function optOutOf(
  { config, clock }: Context,
  { memberId, channel, reason, source = "operator" }: OptOutRequest,
): OptOut {
  return {
    subject: memberSubject(memberId),
    kind: "opt_out",
    memberId,
    channel: channel ?? null,
    field: channel === undefined ? null : channelNamed(config, channel).type.address,
    source: storable(source),
    reason: reason ? storable(reason) : null,
    at: clock.now(),
  };
}

/** Stores opt-outs with every address that their members are known by, in one write. Returns how many were new. */
export async function recordOptOuts(
  { ledger }: Context,
  optOuts: readonly OptOut[],
  rows: readonly Member[],
): Promise<number> {
  const members = rows.concat(await ledger.consent.knownMembers(optOuts.map(({ memberId }) => memberId)));
  const own = groupBySubject(optOuts);
  const bound = members.flatMap((member) => {
    const addresses = addressSubjects(ledger.installation.secret, member);
    return bindings(own.get(memberSubject(member.member_id)) ?? [], addresses);
  });
  return (await ledger.consent.add([...optOuts, ...bound])).filter((subject) => own.has(subject)).length;
}

async function consentReport(context: Context, memberId: string, changed: boolean): Promise<ConsentReport> {
  return {
    memberId,
    changed,
    optOuts: (await optOutsOf(context, memberId)).filter(({ removedAt }) => removedAt === null),
  };
}
