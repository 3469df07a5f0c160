import { type protos, v1 } from "@google-cloud/pubsub";
import { type Clock, sleep } from "../../support/clock.ts";
import { messageOf } from "../../support/errors.ts";
import type { Logger } from "../../support/logger.ts";
import { googleError, statusOf, withGoogleError } from "../google/errors.ts";
import { AckQueue } from "./ack-queue.ts";
import { clientOptions } from "./client.ts";
import type { Message } from "./message.ts";

type Response = protos.google.pubsub.v1.IStreamingPullResponse;
type Stream = ReturnType<v1.SubscriberClient["streamingPull"]>;

export interface PulledMessage extends Message {
  id: string;
  ackId: string;
  publishedAt: number;
}

export interface PullerOptions {
  subscription: string;
  maxMessages: number;
  maxBytes: number;
  /** Returns, for each message, whether to acknowledge it. Its lease is renewed until then. */
  handle(messages: PulledMessage[]): Promise<boolean[]>;
  /** Called on an error that a retry cannot fix, such as a subscription that does not exist. */
  fail(error: unknown): void;
  clock: Clock;
  logger: Logger;
}

/** This is the shortest lease that Pub/Sub allows, so that a killed worker's messages soon go to another worker. */
const LEASE_SECONDS = 10;
const RENEW_MS = 3000;
/** Without a retry policy, a nacked message comes straight back. */
const NACK_DELAY_MS = 1000;
const REQUEST_TIMEOUT_MS = 5000;
const FIRST_RECONNECT_MS = 100;
const LONGEST_RECONNECT_MS = 10_000;
/** gRPC's INVALID_ARGUMENT, NOT_FOUND, PERMISSION_DENIED and FAILED_PRECONDITION. */
const FATAL = new Set([3, 5, 7, 9]);

/**
 * Pulls one subscription as a stream, in batches. The library's `Subscription` is not used, because it keeps
 * reading when it is full and leaves flow control to the server. It also costs more for each message than
 * admitting the message does.
 */
export class Puller {
  readonly #options: PullerOptions;
  readonly #client: v1.SubscriberClient;
  readonly #acks: AckQueue;
  readonly #nacks: AckQueue;
  readonly #renewals: AckQueue;
  /** Messages are held in batches, because a set of single messages causes much garbage collection. */
  readonly #held = new Set<readonly PulledMessage[]>();
  readonly #handling = new Set<Promise<void>>();
  readonly #stopping = new AbortController();
  readonly #closed = new AbortController();
  readonly #loops: Promise<unknown>;
  #arrived: PulledMessage[] = [];
  #heldMessages = 0;
  #heldBytes = 0;
  #stream: Stream | undefined;
  #wait = FIRST_RECONNECT_MS;

  static async open(options: PullerOptions): Promise<Puller> {
    const client = new v1.SubscriberClient(clientOptions(options.subscription));
    await withGoogleError(`pull ${options.subscription}`, client.initialize());
    return new Puller(client, options);
  }

  private constructor(client: v1.SubscriberClient, options: PullerOptions) {
    const { subscription } = options;
    const call = { timeout: REQUEST_TIMEOUT_MS };
    const lease = (ackDeadlineSeconds: number): AckQueue =>
      this.#queue((ackIds) => client.modifyAckDeadline({ subscription, ackIds, ackDeadlineSeconds }, call));
    this.#client = client;
    this.#options = options;
    this.#acks = this.#queue((ackIds) => client.acknowledge({ subscription, ackIds }, call));
    this.#nacks = lease(0);
    this.#renewals = lease(LEASE_SECONDS);
    this.#loops = Promise.all([this.#stayConnected(), this.#renewLeases()]).catch(options.fail);
  }

  /** Finishes what is being handled and flushes its acks. Only then closes the stream, and hands back the rest. */
  async close(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#handling);
    await this.#acks.flushed();
    this.#closed.abort();
    this.#stream?.cancel();
    await this.#loops;
    await this.#renewals.flushed();
    this.#nacks.add(this.#heldIds());
    await this.#nacks.flushed();
    await this.#client.close();
  }

  #queue(send: (ackIds: string[]) => Promise<unknown>): AckQueue {
    return new AckQueue(async (ackIds) => {
      try {
        await send(ackIds);
      } catch (error) {
        const { logger, subscription } = this.#options;
        const fields = { subscription, messages: ackIds.length, cause: messageOf(error) };
        logger.warn(fields, "Pub/Sub did not hear about some messages, so it will deliver them again");
      }
    });
  }

  async #stayConnected(): Promise<void> {
    const { subscription, clock, logger } = this.#options;
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const error = await this.#readStream();
      if (signal.aborted) return;
      if (FATAL.has(statusOf(error) ?? 0)) throw googleError(`pull ${subscription}`, error);
      // Pub/Sub ends every stream from time to time, so only repeated failures are logged.
      if (this.#wait === LONGEST_RECONNECT_MS)
        logger.warn({ subscription, cause: messageOf(error) }, "Waiting for Pub/Sub to come back");
      await sleep(clock, this.#wait, signal);
      this.#wait = Math.min(2 * this.#wait, LONGEST_RECONNECT_MS);
    }
  }

  /** Resolves when the stream ends, with the reason. */
  #readStream(): Promise<unknown> {
    const { subscription, maxMessages, maxBytes, clock } = this.#options;
    const headers = { "x-goog-request-params": `subscription=${subscription}` };
    const stream = this.#client.streamingPull({ otherArgs: { headers } });
    const openedAt = clock.elapsed();
    this.#stream = stream;
    return new Promise((resolve) => {
      const end = (reason: unknown): void => {
        if (this.#stream !== stream) return;
        this.#stream = undefined;
        if (clock.elapsed() - openedAt > LONGEST_RECONNECT_MS) this.#wait = FIRST_RECONNECT_MS;
        resolve(reason);
      };
      stream.on("data", (response: Response) => this.#receive(response));
      stream
        .on("error", end)
        .on("status", ({ code, details }) => end(Object.assign(new Error(details), { code })));
      stream.write({
        subscription,
        streamAckDeadlineSeconds: LEASE_SECONDS,
        maxOutstandingMessages: maxMessages,
        maxOutstandingBytes: maxBytes,
      });
    });
  }

  async #renewLeases(): Promise<void> {
    const { signal } = this.#closed;
    for (;;) {
      await sleep(this.#options.clock, RENEW_MS, signal);
      if (signal.aborted) return;
      // An empty request keeps proxies from closing a quiet stream.
      this.#stream?.write({});
      this.#renewals.add(this.#heldIds());
      await this.#renewals.flushed();
    }
  }

  #receive({ receivedMessages }: Response): void {
    if (this.#arrived.length === 0) setImmediate(() => this.#dispatch());
    for (const { ackId, message } of receivedMessages ?? []) {
      const pulled = {
        id: message?.messageId ?? "",
        ackId: ackId ?? "",
        data: (message?.data ?? Buffer.alloc(0)) as Buffer,
        attributes: message?.attributes ?? {},
        publishedAt: Number(message?.publishTime?.seconds ?? 0) * 1000,
      };
      this.#arrived.push(pulled);
      this.#heldMessages++;
      this.#heldBytes += pulled.data.length;
    }
    if (this.#full) this.#stream?.pause();
  }

  #heldIds(): string[] {
    return [...this.#held, this.#arrived].flat().map(({ ackId }) => ackId);
  }

  get #full(): boolean {
    return this.#heldMessages >= this.#options.maxMessages || this.#heldBytes >= this.#options.maxBytes;
  }

  #dispatch(): void {
    const batch = this.#arrived;
    this.#arrived = [];
    if (batch.length === 0) return;
    this.#held.add(batch);
    if (this.#stopping.signal.aborted) return;
    const handled = this.#handle(batch)
      .catch(this.#options.fail)
      .finally(() => this.#handling.delete(handled));
    this.#handling.add(handled);
  }

  async #handle(batch: PulledMessage[]): Promise<void> {
    const settled = await this.#options.handle(batch);
    this.#held.delete(batch);
    this.#release(
      batch.filter((_, index) => settled[index]),
      this.#acks,
    );
    const refused = batch.filter((_, index) => !settled[index]);
    if (refused.length === 0) return;
    this.#held.add(refused);
    await sleep(this.#options.clock, NACK_DELAY_MS, this.#stopping.signal);
    // While stopping, a nack could bring the messages back to this stream. `close` nacks them after the stream ends.
    if (!this.#stopping.signal.aborted) this.#release(refused, this.#nacks);
  }

  #release(messages: readonly PulledMessage[], queue: AckQueue): void {
    this.#held.delete(messages);
    this.#heldMessages -= messages.length;
    for (const { data } of messages) this.#heldBytes -= data.length;
    queue.add(messages.map(({ ackId }) => ackId));
    if (!this.#full) this.#stream?.resume();
  }
}
