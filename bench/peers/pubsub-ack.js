// A subscriber that only acks, as Google's samples write one, with its acks batched to suit the window.
import { PubSub } from "@google-cloud/pubsub";
import { PassThroughClient } from "google-auth-library";

new PubSub({ projectId: "shop", authClient: new PassThroughClient() })
  .subscription(process.argv[2], {
    flowControl: { maxMessages: 4000 },
    streamingOptions: { maxStreams: 1 },
    batching: { maxMessages: 500, maxMilliseconds: 10 },
  })
  .on("message", (message) => message.ack());

process.on("SIGTERM", () => process.exit());
