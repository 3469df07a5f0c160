import type { Handler } from "../../adapters/pubsub/message.ts";
import type { Intake } from "../../pipeline/admit/intake.ts";
import { configError } from "../../support/problems.ts";
import { eventHandler } from "./event-handler.ts";
import { chunkHandler } from "./fanout/chunk-handler.ts";
import type { GoogleContext } from "./google-context.ts";
import { recordingRefusals } from "./refusals.ts";
import { subscriptionProblems } from "./subscription-problems.ts";

export interface Consumer {
  subscription: string;
  kind: "event" | "chunk";
  handle: Handler;
}

/** What is done with each subscription's messages, whether they are pulled, pushed or replayed. */
export function consumersOf(googleContext: GoogleContext, intake: Intake): Consumer[] {
  const { subscriptions, google, locate } = googleContext.config;
  const chunks = google?.fanout?.chunkSubscription;
  const problems = subscriptionProblems(googleContext);
  if (problems.length > 0) throw configError(problems, locate);

  const consumer = (subscription: string, kind: Consumer["kind"], handle: Handler): Consumer => ({
    subscription,
    kind,
    handle: recordingRefusals(googleContext, subscription, handle),
  });
  return [
    ...subscriptions.map((each) => consumer(each.name, "event", eventHandler(googleContext, intake, each))),
    ...(chunks ? [consumer(chunks, "chunk", chunkHandler(googleContext))] : []),
  ];
}
