import { v1 } from "@google-cloud/pubsub";
import { slices } from "../../support/collections.ts";
import { withGoogleError } from "../google/errors.ts";
import { clientOptions } from "./client.ts";
import { KIND, type KINDS } from "./message.ts";

/** Pub/Sub's limit on messages in one request. Callers must also keep each request under 10 MB. */
const MESSAGES_PER_REQUEST = 1000;
/** The time limit for one request, including its retries. */
export const PUBLISH_TIMEOUT_MS = 20_000;

export class Publisher {
  #client: v1.PublisherClient | undefined;

  /** Resolves once Pub/Sub has every message. A retry may publish one twice. */
  async publish(
    topic: string,
    kind: (typeof KINDS)[keyof typeof KINDS],
    bodies: readonly Buffer[],
    more: Record<string, string> = {},
  ): Promise<void> {
    const client = await this.#connect(topic);
    const attributes = { ...more, [KIND]: kind };
    for (const some of slices(bodies, MESSAGES_PER_REQUEST)) {
      const messages = some.map((data) => ({ data, attributes }));
      await withGoogleError(
        `publish to ${topic}`,
        client.publish({ topic, messages }, { timeout: PUBLISH_TIMEOUT_MS }),
      );
    }
  }

  async close(): Promise<void> {
    await this.#client?.close();
  }

  /** A call on a client that cannot find credentials would end the process, and such a client never recovers. */
  async #connect(topic: string): Promise<v1.PublisherClient> {
    this.#client ??= new v1.PublisherClient(clientOptions(topic));
    const client = this.#client;
    try {
      await withGoogleError(`publish to ${topic}`, client.initialize());
    } catch (error) {
      this.#client = undefined;
      throw error;
    }
    return client;
  }
}
