import type { Handler } from "../../adapters/pubsub/message.ts";
import type { Intake } from "../../pipeline/admit/intake.ts";
import { configError } from "../../support/problems.ts";
import { eventHandler } from "./event-handler.ts";
import { chunkHandler } from "./fanout/chunk-handler.ts";
import type { Cloud } from "./google-context.ts";
import { recordingRefusals } from "./refusals.ts";
import { subscriptionProblems } from "./subscription-problems.ts";

export interface Consumer {
  subscription: string;
  kind: "event" | "chunk";
  handle: Handler;
}

/** What is done with each subscription's messages, whether they are pulled, pushed or replayed. */
export function consumersOf(cloud: Cloud, intake: Intake): Consumer[] {
  const { subscriptions, google, locate } = cloud.config;
  const chunks = google?.fanout?.chunkSubscription;
  const problems = subscriptionProblems(cloud);
  if (problems.length > 0) throw configError(problems, locate);

  const consumer = (subscription: string, kind: Consumer["kind"], handle: Handler): Consumer => ({
    subscription,
    kind,
    handle: recordingRefusals(cloud, subscription, handle),
  });
  return [
    ...subscriptions.map((each) => consumer(each.name, "event", eventHandler(cloud, intake, each))),
    ...(chunks ? [consumer(chunks, "chunk", chunkHandler(cloud))] : []),
  ];
}
