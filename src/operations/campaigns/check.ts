import type { Config } from "../../app/config/load.ts";
import { messageProblems } from "../../domain/campaigns/check-messages.ts";
import { freeze } from "../../domain/campaigns/freeze.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { configError } from "../../support/problems.ts";

/** Today's snapshots of campaigns whose messages can be rendered. It needs no ledger and sends nothing. */
export function check(config: Config, now: number, campaigns = Object.keys(config.campaigns)): Snapshot[] {
  const snapshots = campaigns.map((name) => freeze(config, name));
  const problems = snapshots.flatMap((snapshot) => messageProblems(snapshot, config.channelTypes, now));
  if (problems.length > 0) throw configError(problems, config.locate);
  return snapshots;
}

export function checkedSnapshot(config: Config, campaign: string, now: number): Snapshot {
  return check(config, now, [campaign])[0] as Snapshot;
}
