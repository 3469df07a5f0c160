import { hasFanoutJob, startFanoutJob } from "../../adapters/google/jobs.ts";
import { exponentialBackoff } from "../../domain/deliveries/retry-policy.ts";
import { finish, type LaunchEnding, LEASE_MS, lease, leasedTo } from "../../domain/schedules/decisions.ts";
import type { SchedulePlan } from "../../domain/schedules/plan.ts";
import { type Firing, NEVER_FIRED } from "../../domain/schedules/state.ts";
import { findCampaign } from "../../operations/campaigns/find-campaign.ts";
import type { Context } from "../../operations/context.ts";
import { send } from "../../operations/launches/send.ts";
import { sleep } from "../../support/clock.ts";
import { isUnavailable, messageOf } from "../../support/errors.ts";
import { isoTime } from "../../support/time.ts";
import { RunCancelledError } from "../admit/admit.ts";

export type Launched =
  { status: "launched"; admitted: number; alreadyAdmitted: number } | { status: "job_started" };

export type FireResult = Launched | { status: "stopped" } | { status: "failed"; error: unknown };

const BACKOFF = { attempts: Number.POSITIVE_INFINITY, minBackoff: 30_000, maxBackoff: 30 * 60_000 };
const ERROR_CHARACTERS_KEPT = 2000;

/** Launches a firing that is leased to `token`, keeps the lease meanwhile, and records how it went. */
export async function fire(
  context: Context,
  plan: SchedulePlan,
  { firing, token, signal }: { firing: Firing; token: string; signal?: AbortSignal | undefined },
): Promise<FireResult> {
  const { config, ledger, clock, random, logger } = context;
  const { campaign } = plan;
  const label = isoTime(firing.dueAt, config.timezone);
  const over = new AbortController();
  const stop = (): void => over.abort();
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  const renewing = keepLease(context, campaign, token, over);

  const result = await launchDue(context, plan, firing, label, over.signal).catch((error): FireResult => {
    if (error instanceof RunCancelledError) return { status: "launched", admitted: 0, alreadyAdmitted: 0 };
    return over.signal.aborted ? { status: "stopped" } : { status: "failed", error };
  });
  signal?.removeEventListener("abort", stop);
  stop();
  await renewing;

  let ending: LaunchEnding = { kind: result.status === "stopped" ? "stopped" : "fired" };
  if (result.status === "failed") {
    const retryAt = clock.now() + exponentialBackoff(BACKOFF, random).delayMs(firing.failures + 1);
    ending = { kind: "failed", error: messageOf(result.error).slice(0, ERROR_CHARACTERS_KEPT), retryAt };
    logger.error({ campaign, due: label, cause: ending.error }, "A scheduled launch failed");
  } else {
    logger.info({ campaign, due: label, ...result }, "A scheduled launch ended");
  }
  // If this write is lost, the lease runs out and the launch is repeated, which admits nobody twice.
  await ledger.schedules.update(campaign, (state) => finish(state ?? NEVER_FIRED, token, ending));
  return result;
}

/** Renews until `over` aborts, and aborts it if another process has taken the firing. */
async function keepLease(
  { ledger, clock, logger }: Context,
  campaign: string,
  token: string,
  over: AbortController,
): Promise<void> {
  for (;;) {
    await sleep(clock, LEASE_MS / 4, over.signal);
    if (over.signal.aborted) return;
    try {
      const renewed = await ledger.schedules.update(campaign, (stored) => {
        const state = stored ?? NEVER_FIRED;
        const firing = leasedTo(state, token);
        return firing ? lease(state, firing, token, clock.now()) : state;
      });
      if (!leasedTo(renewed, token)) over.abort();
    } catch (error) {
      logger[isUnavailable(error) ? "warn" : "error"](
        { campaign, cause: messageOf(error) },
        "A launch could not renew its lease",
      );
    }
  }
}

async function launchDue(
  context: Context,
  { campaign, skipInvalid }: SchedulePlan,
  firing: Firing,
  label: string,
  signal: AbortSignal,
): Promise<FireResult> {
  if (hasFanoutJob(context.config, campaign)) {
    await startFanoutJob(context, { campaign, period: label });
    return { status: "job_started" };
  }
  const { ending, period, admitted, alreadyAdmitted, invalidRows } = await send(context, {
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

/** If the audience has changed since an earlier try, this one is a new run, which that try's cancellation misses. */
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
