import { eraseRejects } from "../../adapters/audiences/files/rejects.ts";
import { StateFolder } from "../../adapters/ledger/state/state-folder.ts";
import { bindOptOuts } from "../../domain/consent/look-up.ts";
import { end } from "../../domain/deliveries/transitions.ts";
import { textsOf } from "../../domain/members/member.ts";
import { ADMINS } from "../actor.ts";
import type { Context } from "../context.ts";
import { loggableMember, resolveMember, whichMember } from "../member-id.ts";
import { operation } from "../operation.ts";

/** Removes a member's personal data. The id, grants and opt-outs stay, so that they still prevent unwanted messages. */
export const eraseMember = operation({
  name: "eraseMember",
  roles: ADMINS,
  audit: {
    takesAddresses: true,
    result: ({ memberId, grants }) => ({
      member: loggableMember(memberId, grants > 0 ? [memberId] : []),
      grants,
    }),
  },
  async run(
    context: Context,
    request: { memberId: string },
  ): Promise<{ memberId: string; grants: number; rejectedRows: number }> {
    const { ledger, clock, config } = context;
    const who = await resolveMember(context, request.memberId);
    // Erasing cannot be undone, so it is never done on a guess.
    if (who.by === "look_alike" || who.memberIds.length > 1) throw whichMember(who);
    const memberId = who.memberIds[0] ?? who.text;
    // Extend the member's opt-outs to their addresses now, because the addresses are about to be erased.
    await bindOptOuts(
      ledger.consent,
      ledger.installation.secret,
      textsOf(await ledger.consent.knownMembers([memberId])),
    );

    const grants = await ledger.consent.erase(memberId, clock.now());
    for (const campaign of await ledger.records.campaigns()) {
      const unsent = { campaign, memberId, states: ["pending", "failed", "cancelled"] as const };
      await ledger.records.revise(unsent, ({ delivery }) => end(delivery, "skipped", "erased"), clock.now());
    }
    const rejectedRows = await eraseRejects(new StateFolder(config.stateFolder).rejected, memberId);
    return { memberId, grants, rejectedRows };
  },
});
