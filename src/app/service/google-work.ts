import { DEFAULT_MAX_MESSAGES } from "../../adapters/google/schema.ts";
import { worksOnlyInRequests } from "../../adapters/google/settings.ts";
import { isSettled } from "../../adapters/pubsub/message.ts";
import { Puller } from "../../adapters/pubsub/puller.ts";
import { type Consumer, consumersOf } from "../../operations/pubsub/consumers.ts";
import { keepRelayingFailures } from "../../operations/pubsub/failure-relay.ts";
import { type GoogleContext, openGoogleContext } from "../../operations/pubsub/google-context.ts";
import { RequestWorker } from "../../pipeline/deliver/request-worker.ts";
import { pushRoutes } from "../http/public/pubsub-push.ts";
import type { Runtime, ServicePart } from "../runtime.ts";

const MAX_HELD_BYTES = 16 * 2 ** 20;
/** One chunk is published while the next is fetched. Holding more would keep them from idle workers. */
const CHUNKS_AT_ONCE = 2;

export function startGoogleWork(runtime: Runtime): Promise<ServicePart> {
  const googleContext = openGoogleContext(runtime.context);
  const consumers = consumersOf(googleContext, runtime.intake);
  return (worksOnlyInRequests(googleContext.config) ? startPushed : startPulling)(
    googleContext,
    consumers,
    runtime,
  );
}

async function startPushed(
  googleContext: GoogleContext,
  consumers: Consumer[],
  runtime: Runtime,
): Promise<ServicePart> {
  const stopping = new AbortController();
  const worker = new RequestWorker(googleContext, runtime);
  const routes = pushRoutes(googleContext, consumers, worker, stopping.signal);
  return {
    routes: routes.app,
    async stop() {
      stopping.abort();
      await Promise.all([worker.close(), routes.answered()]);
      await googleContext.publisher.close();
    },
  };
}

async function startPulling(
  googleContext: GoogleContext,
  consumers: Consumer[],
  { fail }: Runtime,
): Promise<ServicePart> {
  const { config, clock, logger } = googleContext;
  const stopping = new AbortController();
  const pullers: Puller[] = [];
  const relaying = config.google?.deadLetters.topic && keepRelayingFailures(googleContext, stopping.signal);
  async function stop(): Promise<void> {
    stopping.abort();
    await Promise.all([relaying, ...pullers.map((puller) => puller.close())]);
    await googleContext.publisher.close();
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
