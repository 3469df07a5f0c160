import { UNFOLLOWED } from "../../domain/channels/following.ts";
import type { OptOut } from "../../domain/consent/opt-out.ts";
import { otherAccounts } from "../../domain/project/other-accounts.ts";
import { possibleRenames } from "../../domain/project/possible-renames.ts";
import type { ProjectSettings } from "../../domain/project/settings.ts";
import { memoize } from "../../support/memoize.ts";
import type { Ledger } from "../ledger/ledger.ts";

/**
 * A ledger that finds refusals as they hold for today's channels. An opt-out also holds for each channel that may be the
 * refused one under a new name, and an unfollow holds only for its own account.
 */
export function holdingOptOuts(ledger: Ledger, config: ProjectSettings): Ledger {
  const renames = new Map<string, string[]>();
  const sparedBy = memoize((channel) => otherAccounts(config, channel));

  async function find(subjects: readonly string[]): Promise<OptOut[]> {
    const found = await ledger.consent.find(subjects);
    const copies: OptOut[] = [];
    for (const optOut of found) {
      const { kind, channel, field } = optOut;
      if (kind !== "opt_out" || channel === null) continue;
      const key = `${channel} ${field}`;
      // The history is read now, because the channel may be newer than this process's config.
      const others =
        renames.get(key) ?? possibleRenames(config, (await ledger.names.read()).channels, { channel, field });
      renames.set(key, others);
      // A copy has no field, so it is never stored for an address.
      copies.push(...others.map((other) => ({ ...optOut, channel: other, field: null })));
    }
    return found.map(onItsAccount).concat(copies);
  }

  function onItsAccount(optOut: OptOut): OptOut {
    const { kind, reason, channel } = optOut;
    const isUnfollow = kind === "suppression" && reason === UNFOLLOWED && channel !== null;
    return isUnfollow ? { ...optOut, spares: sparedBy(channel) } : optOut;
  }
  return { ...ledger, consent: { ...ledger.consent, find } };
}
