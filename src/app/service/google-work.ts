import { DEFAULT_MAX_MESSAGES } from "../../adapters/google/schema.ts";
import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { isSettled } from "../../adapters/pubsub/message.ts";
import { Puller } from "../../adapters/pubsub/puller.ts";
import { type Consumer, consumersOf } from "../../operations/pubsub/consumers.ts";
import { keepRelayingFailures } from "../../operations/pubsub/failure-relay.ts";
import { type Cloud, openCloud } from "../../operations/pubsub/google-context.ts";
import { RequestWorker } from "../../pipeline/deliver/request-worker.ts";
import { pushRoutes } from "../http/public/pubsub-push.ts";
import type { Runtime, ServicePart } from "../runtime.ts";

const MAX_HELD_BYTES = 16 * 2 ** 20;
/** One chunk is published while the next is fetched. Holding more would keep them from idle workers. */
const CHUNKS_AT_ONCE = 2;

export function startGoogleWork(runtime: Runtime): Promise<ServicePart> {
  const cloud = openCloud(runtime.context);
  const consumers = consumersOf(cloud, runtime.intake);
  return (worksOnlyInRequests(cloud.config) ? startPushed : startPulling)(cloud, consumers, runtime);
}

async function startPushed(cloud: Cloud, consumers: Consumer[], runtime: Runtime): Promise<ServicePart> {
  const stopping = new AbortController();
  const worker = new RequestWorker(cloud, runtime);
  const routes = pushRoutes(cloud, consumers, worker, stopping.signal);
  return {
    routes: routes.app,
    async stop() {
      stopping.abort();
      await Promise.all([worker.close(), routes.answered()]);
      await cloud.publisher.close();
    },
  };
}

async function startPulling(cloud: Cloud, consumers: Consumer[], { fail }: Runtime): Promise<ServicePart> {
  const { config, clock, logger } = cloud;
  const stopping = new AbortController();
  const pullers: Puller[] = [];
  const relaying = config.google?.deadLetters.topic && keepRelayingFailures(cloud, stopping.signal);
  async function stop(): Promise<void> {
    stopping.abort();
    await Promise.all([relaying, ...pullers.map((puller) => puller.close())]);
    await cloud.publisher.close();
  }

  try {
    for (const { subscription, kind, handle } of consumers) {
      pullers.push(
        await Puller.open({
          subscription,
          maxMessages:
            kind === "chunk" ? CHUNKS_AT_ONCE : (config.google?.maxMessages ?? DEFAULT_MAX_MESSAGES),
          maxBytes: MAX_HELD_BYTES,
          handle: async (messages) => (await handle(messages)).map(isSettled),
          fail,
          clock,
          logger,
        }),
      );
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { stop };
}
