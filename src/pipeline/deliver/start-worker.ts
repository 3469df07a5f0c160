import { sendsBatches } from "../../domain/channels/dispatch.ts";
import { receiverOf } from "../../domain/channels/receiver.ts";
import { exponentialBackoff } from "../../domain/deliveries/retry-policy.ts";
import { channelNamed } from "../../domain/project/settings.ts";
import type { PipelineContext } from "../context.ts";
import { batchingOn } from "./batching.ts";
import { storingProviderIds } from "./provider-ids.ts";
import { Worker, type WorkerOptions } from "./worker.ts";
import type { OpenChannel } from "./worker-context.ts";

export interface WorkerChoice extends Omit<WorkerOptions, "openChannels"> {
  /** Default: every channel in the config. */
  channels?: readonly string[];
}

export async function startWorker(context: PipelineContext, choice: WorkerChoice = {}): Promise<Worker> {
  const { channels = Object.keys(context.config.channels), ...options } = choice;
  const openChannels: OpenChannel[] = [];
  try {
    for (const name of channels) openChannels.push(withBatching(await openChannel(context, name), context));
  } catch (error) {
    await Promise.all(openChannels.map(({ channel }) => channel.close()));
    throw error;
  }
  return new Worker({ ...context, ledger: storingProviderIds(context) }, { ...options, openChannels });
}

function withBatching(open: OpenChannel, { config, ledger }: PipelineContext): OpenChannel {
  const { type, settings } = channelNamed(config, open.name);
  return sendsBatches(open.channel) ? { ...open, batching: batchingOn(ledger, type, settings) } : open;
}

export async function openChannel(
  { config, clock, random }: Pick<PipelineContext, "config" | "clock" | "random">,
  name: string,
): Promise<OpenChannel> {
  const { type, settings } = channelNamed(config, name);
  const { concurrency, rate, timeout: timeoutMs, onUnknown } = settings;
  const storedAs = config.names.channels.stored(name);
  return {
    name,
    storedAs,
    type: type.name,
    channel: await type.open(settings, { concurrency, timeoutMs, paced: rate !== undefined, clock }),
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
      dedupesFromFirstRequest: type.dedupesFromFirstRequest,
      receiver: receiverOf(type, settings),
      oldReceiver: config.names.firstRelease?.receivers.find(({ channel }) => channel === storedAs)?.receiver,
      onUnknown,
    },
  };
}
