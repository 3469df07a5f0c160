import { hasFanoutJob, startFanoutJob } from "../../adapters/google/jobs.ts";
import { campaignNamed } from "../../domain/campaigns/source.ts";
import type { SchedulePlan } from "../../domain/schedules/plan.ts";
import type { Firing } from "../../domain/schedules/state.ts";
import { RunCancelledError } from "../../pipeline/admit/admit.ts";
import type { FireResult, LaunchDue } from "../../pipeline/schedule/fire.ts";
import { findCampaign } from "../campaigns/find-campaign.ts";
import type { Context } from "../context.ts";
import { send } from "../launches/send.ts";

export const dueLauncher =
  (context: Context): LaunchDue =>
  (...firing) =>
    launchDue(context, ...firing);

async function launchDue(
  context: Context,
  { campaign, skipInvalid }: SchedulePlan,
  firing: Firing,
  label: string,
  signal: AbortSignal,
): Promise<FireResult> {
  const { audience } = campaignNamed(context.campaigns, campaign).definition;
  if (hasFanoutJob(context.config, audience)) {
    await startFanoutJob(context, { campaign, period: label, skipInvalid });
    return { status: "job_started" };
  }
  const { ending, period, admitted, alreadyAdmitted, invalidRows } = await send.run(context, {
    campaign,
    period: label,
    label,
    skipInvalid,
    detach: true,
    signal,
    onStaged: () => stopIfCancelled(context, campaign, firing, label),
  });
  if (ending === "stopped") return { status: "stopped" };
  if (invalidRows > 0)
    context.logger.warn({ campaign, period, invalidRows }, "Bad rows were left out of a scheduled launch");
  return { status: "launched", admitted, alreadyAdmitted };
}

/**
 * Stops if an earlier try was cancelled. A changed audience makes a new run, which that cancellation would
 * not cover.
 */
async function stopIfCancelled(
  context: Context,
  campaign: string,
  firing: Firing,
  label: string,
): Promise<void> {
  const { period } = await findCampaign(context, campaign, label);
  const runs = await context.ledger.grants.runs(campaign, period === undefined ? undefined : [period]);
  const cutShort = runs.filter(
    ({ startedAt, sealedAt }) => sealedAt === null && startedAt >= (firing.begunAt ?? firing.dueAt),
  );
  if (cutShort.some(({ cancelledAt }) => cancelledAt !== null)) throw new RunCancelledError();
}
