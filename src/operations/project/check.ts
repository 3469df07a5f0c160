import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { checkedSnapshots } from "../../domain/campaigns/check.ts";
import { hasAudience } from "../../domain/campaigns/schema/campaign-schema.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { allCampaigns } from "../../domain/campaigns/source.ts";
import { type ConfigProblem, configError } from "../../support/problems.ts";
import type { Context } from "../context.ts";
import { subscriptionProblems } from "../pubsub/subscription-problems.ts";

/** Throws if anything in the config could never work. It needs no ledger. Returns today's snapshots. */
export function checkProject(project: Pick<Context, "config" | "campaigns">, now: number): Snapshot[] {
  const snapshots = checkedSnapshots(project, now);
  const problems = [...scheduleProblems(project), ...subscriptionProblems(project)];
  if (problems.length > 0) throw configError(problems, project.config.locate);
  return snapshots;
}

/** Schedules that could never fire. */
function scheduleProblems({ config, campaigns }: Pick<Context, "config" | "campaigns">): ConfigProblem[] {
  return allCampaigns(campaigns).flatMap(({ name, definition }) => {
    if (!definition.schedule) return [];
    const path = ["campaigns", name, "schedule"];
    if (!hasAudience(definition))
      return [{ path, message: "it has nobody to reach; give the campaign an audience" }];
    if (!worksOnlyInRequests(config)) return [];
    return [
      { path, message: `no timer runs under google.mode: push; have Cloud Scheduler call /triggers/${name}` },
    ];
  });
}
