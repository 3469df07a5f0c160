import { PubSub, type v1 } from "@google-cloud/pubsub";
import { credentialsFor } from "../google/credentials.ts";

type Options = ConstructorParameters<typeof v1.PublisherClient>[0];

/** Options for the generated clients, which do not read PUBSUB_EMULATOR_HOST themselves. */
export function clientOptions(resource: string): Options {
  const { options, isEmulator } = new PubSub({ projectId: resource.split("/")[1] });
  return { ...options, ...credentialsFor(isEmulator) } as Options;
}
