import { z } from "zod";
import { byteSize } from "../../domain/campaigns/schema/byte-size.ts";
import { identifier, wholeNumber } from "../../support/schema.ts";

export const DEFAULT_MAX_MESSAGES = 4000;

function resourceName(form: string): z.ZodString {
  const hint = `write its full name, ${form}`;
  return z.string(hint).regex(new RegExp(`^${form.replace(/[A-Z]+/g, "[\\w.:~+%-]+")}$`), hint);
}

const topic = resourceName("projects/PROJECT/topics/NAME");
const subscriptionName = resourceName("projects/PROJECT/subscriptions/NAME");
const endpoint = z.url({ protocol: /^https?$/, error: "write an http or https URL" }).optional();
const FOLDER_HINT = "write a bucket or a folder in one, such as gs://shop-exports/ichido";

const subscription = z.strictObject({
  name: subscriptionName,
  campaign: identifier.optional().describe("The campaign of its events. Default: each event names its own."),
  periodField: z.string().min(1).optional().describe("The field that holds the period. Default: period."),
});

const fanout = z
  .strictObject({
    deliveryTopic: topic.describe("Gets one event per member. List its subscription under `subscriptions`."),
    chunkTopic: topic
      .optional()
      .describe("Spreads chunks over workers. Without it, `fanout` does them itself."),
    chunkSubscription: subscriptionName.optional().describe("The subscription to chunkTopic."),
    chunkMembers: wholeNumber(1, 50_000).default(10_000).describe("The most members in one chunk."),
    job: resourceName("projects/PROJECT/locations/REGION/jobs/NAME")
      .optional()
      .describe("The Cloud Run job that a trigger starts for a BigQuery or gs:// audience."),
  })
  .refine((keys) => (keys.chunkTopic === undefined) === (keys.chunkSubscription === undefined), {
    error: "give chunkTopic and chunkSubscription together, or neither",
  });

const google = z
  .strictObject({
    project: z
      .string()
      .regex(/^[\w.:-]+$/, "write a project id, such as shop-prod")
      .describe("The project that runs BigQuery jobs."),
    mode: z
      .enum(["pull", "push"])
      .default("pull")
      .describe("push is for Cloud Run: Pub/Sub calls in, and messages are sent only during requests."),
    maxMessages: wholeNumber(1, 10_000)
      .default(DEFAULT_MAX_MESSAGES)
      .describe("The most messages that a process holds from one pulled subscription."),
    callers: z
      .strictObject({
        audience: z.string().min(1, "fill it in").describe("The audience of their OIDC tokens."),
        serviceAccounts: z.array(z.email("write a service account's address")).min(1, "list at least one"),
      })
      .optional()
      .describe("Who may call the push, sweep and trigger endpoints."),
    exports: z
      .string(FOLDER_HINT)
      .regex(/^gs:\/\/[a-z0-9][a-z0-9._-]+(?:\/[\w.=-]+)*\/?$/, FOLDER_HINT)
      .transform((url) => url.replace(/\/$/, ""))
      .optional()
      .describe("Where exports, manifests and chunks are written."),
    bigquery: z
      .strictObject({
        location: z.string().min(1).optional().describe("Default: where the query's tables are."),
        maxBytesBilled: byteSize.prefault("100GB").describe("A query that would read more is refused."),
      })
      .prefault({}),
    fanout: fanout.optional(),
    deadLetters: z
      .strictObject({
        topic: topic.optional().describe("Failed deliveries are published here."),
        subscription: subscriptionName.optional().describe("What `ichido dead-letters` reads."),
      })
      .default({}),
    endpoints: z
      .strictObject({ bigquery: endpoint, storage: endpoint, run: endpoint, keys: endpoint })
      .default({})
      .describe("Other addresses for Google's APIs. No credentials are sent to an http:// one."),
  })
  .refine(({ mode, callers }) => mode === "pull" || callers !== undefined, {
    path: ["callers"],
    error: "mode: push needs the audience and service accounts of those who may call",
  });

export const googleKeys = {
  subscriptions: z
    .array(subscription)
    .refine((list) => new Set(list.map(({ name }) => name)).size === list.length, {
      error: "a subscription is listed twice; give each campaign a subscription of its own",
    })
    .default([])
    .describe("Pub/Sub subscriptions whose messages are events."),
  google: google.optional(),
};

export type SubscriptionConfig = z.output<typeof subscription>;
export type GoogleConfig = z.output<typeof google>;
