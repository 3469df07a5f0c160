import { z } from "zod";
import { bodyOf, type Handler, type Message, type Verdict } from "../../../adapters/pubsub/message.ts";
import type { Run } from "../../../pipeline/ledger/grant-store.ts";
import { IchidoError, isUnavailable, messageOf } from "../../../support/errors.ts";
import type { Cloud } from "../google-context.ts";
import { publishChunk } from "./chunk-step.ts";
import { readManifest } from "./manifest.ts";
import { findRun } from "./plan.ts";

/** The message names no file, so a publisher cannot choose what a worker reads. */
const chunkOrder = z.object({
  campaign: z.string(),
  period: z.string(),
  run: z.string(),
  index: z.int().min(0),
});

/** This aborted signal turns off retries during a ledger outage. Pub/Sub will deliver the chunk again instead. */
const IMPATIENT = AbortSignal.abort();

export function chunkMessage({ campaign, period, id }: Run, index: number): Buffer {
  return Buffer.from(
    JSON.stringify({ campaign, period, run: id, index } satisfies z.infer<typeof chunkOrder>),
  );
}

/** Publishes chunks one at a time, so memory does not depend on how many Pub/Sub hands over. */
export function chunkHandler(cloud: Cloud): Handler {
  let last: Promise<unknown> = Promise.resolve();
  function inTurn(message: Message): Promise<Verdict> {
    const verdict = last.then(() => work(cloud, message)).catch((error) => verdictOnError(cloud, error));
    last = verdict;
    return verdict;
  }
  return (messages) => Promise.all(messages.map(inTurn));
}

async function work(cloud: Cloud, message: Message): Promise<Verdict> {
  const body = bodyOf(message);
  const order = body.ok ? chunkOrder.safeParse(body.value).data : undefined;
  if (!order) return { status: "rejected", reason: "this is not a fan-out's chunk" };
  const { campaign, period, index } = order;
  const run = await findRun(cloud, { campaign, period, id: order.run });
  if (!run) return { status: "rejected", reason: "the ledger has no such fan-out" };
  if (run.sealedAt !== null || run.cancelledAt !== null) return { status: "done" };

  const events = await publishChunk(
    cloud,
    { run, manifest: await readManifest(cloud, run) },
    index,
    IMPATIENT,
  );
  if (events === 0) return { status: "done" };
  cloud.logger.info({ campaign, period, run: run.id, chunk: index, events }, "Published a chunk");
  return { status: "issued" };
}

function verdictOnError({ logger }: Cloud, error: unknown): Verdict {
  if (error instanceof IchidoError)
    return { status: isUnavailable(error) ? "retry" : "rejected", reason: error.message };
  logger.error({ cause: messageOf(error) }, "A chunk could not be published");
  return { status: "retry", reason: "an internal error, which is in the log" };
}
