import { configError } from "../../support/problems.ts";
import { messageProblems } from "./check-messages.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Project } from "./source.ts";
import { campaignNamed } from "./source.ts";

/** Today's snapshots of these campaigns. It throws unless all their messages can be rendered. */
export function checkedSnapshots(
  { config, campaigns }: Project,
  now: number,
  names = campaigns.names(),
): Snapshot[] {
  const snapshots = names.map((name) => campaignNamed(campaigns, name).snapshot);
  const problems = snapshots.flatMap((snapshot) => messageProblems(snapshot, config.channelTypes, now));
  if (problems.length > 0) throw configError(problems, config.locate);
  return snapshots;
}

export function checkedSnapshot(project: Project, campaign: string, now: number): Snapshot {
  return checkedSnapshots(project, now, [campaign])[0] as Snapshot;
}
