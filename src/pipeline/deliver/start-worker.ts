import { channelNamed } from "../../app/config/load.ts";
import { timingOf } from "../../domain/campaigns/freeze.ts";
import { exponentialBackoff } from "../../domain/deliveries/retry-policy.ts";
import type { Context } from "../../operations/context.ts";
import type { Scope } from "../ledger/claim-store.ts";
import { Worker } from "./worker.ts";
import type { DeliveryObserver, Route } from "./worker-context.ts";

export interface WorkerChoice {
  /** Default: every channel in the config. */
  channels?: readonly string[];
  /** Default: every campaign. */
  scope?: Scope;
  observer?: DeliveryObserver;
}

export async function startWorker(context: Context, choice: WorkerChoice = {}): Promise<Worker> {
  const { config, ledger, clock, logger } = context;
  const { channels = Object.keys(config.channels), scope, observer } = choice;
  const routes: Route[] = [];
  try {
    for (const name of channels) routes.push(await openRoute(context, name));
  } catch (error) {
    await Promise.all(routes.map(({ channel }) => channel.close()));
    throw error;
  }
  const { channelTypes, frequencyCap, drain: drainMs } = config;
  return new Worker({
    ledger,
    routes,
    channelTypes,
    scope,
    frequencyCap,
    timingOf: (campaign) => timingOf(config, campaign),
    drainMs,
    clock,
    logger,
    observer,
  });
}

export async function openRoute(
  { config, clock, random }: Omit<Context, "ledger" | "logger">,
  name: string,
): Promise<Route> {
  const { type, settings } = channelNamed(config, name);
  const { concurrency, rate, timeout: timeoutMs, onUnknown } = settings;
  return {
    name,
    type: type.name,
    channel: await type.open(settings, { concurrency, timeoutMs, clock }),
    concurrency,
    rate,
    callbackUrl:
      type.takesCallbacks && config.publicUrl
        ? `${config.publicUrl}/callbacks/${encodeURIComponent(name)}`
        : undefined,
    policy: {
      retry: exponentialBackoff(settings.retry, random),
      timeoutMs,
      dedupeWindowMs: type.dedupeWindowMs(settings),
      onUnknown,
    },
  };
}
