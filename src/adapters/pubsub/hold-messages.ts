import type { Clock } from "../../support/clock.ts";
import type { Logger } from "../../support/logger.ts";
import { Wakeup } from "../../support/wakeup.ts";
import { type PulledMessage, Puller } from "./puller.ts";

export interface HoldMessagesOptions {
  limit: number;
  /** Pub/Sub never reports that a subscription is empty. It counts as empty when nothing arrives for this long. */
  quietMs: number;
}

const MAX_BYTES = 128 * 2 ** 20;

/** Holds a subscription's messages while `work` runs, and then hands back all that it did not `remove`. */
export async function holdMessages<Value>(
  { clock, logger }: { clock: Clock; logger: Logger },
  subscription: string,
  { limit, quietMs }: HoldMessagesOptions,
  work: (messages: PulledMessage[], remove: (message: PulledMessage) => void) => Promise<Value>,
): Promise<Value> {
  const taken = new Map<string, PulledMessage>();
  const removed = new Set<string>();
  const arrival = new Wakeup(clock);
  const failure = new AbortController();
  let finish = (): void => undefined;
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });

  const puller = await Puller.open({
    subscription,
    maxMessages: limit,
    maxBytes: MAX_BYTES,
    async handle(messages) {
      for (const message of messages) if (taken.size < limit) taken.set(message.id, message);
      arrival.call();
      await finished;
      return messages.map(({ id }) => removed.has(id));
    },
    fail(error) {
      failure.abort(error);
      arrival.call();
    },
    clock,
    logger,
  });
  try {
    for (let before = -1; taken.size > before && taken.size < limit; ) {
      before = taken.size;
      await arrival.wait(quietMs);
      failure.signal.throwIfAborted();
    }
    return await work([...taken.values()], ({ id }) => removed.add(id));
  } finally {
    finish();
    await puller.close();
  }
}
