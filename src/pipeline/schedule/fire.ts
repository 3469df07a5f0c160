import { exponentialBackoff } from "../../domain/deliveries/retry-policy.ts";
import { finish, type LaunchEnding, LEASE_MS, lease, leasedTo } from "../../domain/schedules/decisions.ts";
import type { SchedulePlan } from "../../domain/schedules/plan.ts";
import { type Firing, NEVER_FIRED } from "../../domain/schedules/state.ts";
import { sleep } from "../../support/clock.ts";
import { isUnavailable, messageOf } from "../../support/errors.ts";
import { isoTime } from "../../support/time.ts";
import { RunCancelledError } from "../admit/admit.ts";
import type { PipelineContext } from "../context.ts";

export type Launched =
  { status: "launched"; admitted: number; alreadyAdmitted: number } | { status: "job_started" };

export type FireResult = Launched | { status: "stopped" } | { status: "failed"; error: unknown };

/** Launches a campaign for one firing. `label` is its due time, which gives the period. */
export type LaunchDue = (
  plan: SchedulePlan,
  firing: Firing,
  label: string,
  signal: AbortSignal,
) => Promise<FireResult>;

const BACKOFF = { attempts: Number.POSITIVE_INFINITY, minBackoff: 30_000, maxBackoff: 30 * 60_000 };
const ERROR_CHARACTERS_KEPT = 2000;

/** Launches a firing that is leased to `token`, keeps the lease meanwhile, and records how it went. */
export async function fire(
  context: PipelineContext,
  launchDue: LaunchDue,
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

  const result = await launchDue(plan, firing, label, over.signal).catch((error): FireResult => {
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
  { ledger, clock, logger }: PipelineContext,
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
