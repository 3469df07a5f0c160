import type { BatchOutcome, Channel, Outgoing, OutgoingBatch } from "../../../domain/channels/channel.ts";
import { registerBatchSend, registerDispatch } from "../../../domain/channels/dispatch.ts";
import { type Outcome, outcomeOfError } from "../../../domain/channels/outcome.ts";
import type { HttpClient, HttpReply, HttpRequest, HttpResult } from "./client.ts";
import { Pipelining } from "./pipelining.ts";
import { asProbeOutcome, outcomeOfFailure, succeeded } from "./replies.ts";

/** What differs between HTTP providers. */
export interface HttpProvider<Payload> {
  request(message: Outgoing<Payload>): HttpRequest;
  outcome(reply: HttpReply): Outcome;
  /** A request that changes nothing, and whose reply `outcome` can read too. */
  probe?: HttpRequest;
  batch?: {
    request(batch: OutgoingBatch<Payload>): HttpRequest;
    /** Reads a 2xx. Any other reply is about the whole request, and `outcome` reads it. */
    accepted?(reply: HttpReply, messages: readonly Outgoing<Payload>[]): BatchOutcome;
  };
}

/** The reply to a batch may say something about each of its messages. */
export const BATCH_REPLY = { mostReplyBytes: 1024 * 1024 };

export function httpChannel<Payload>(client: HttpClient, provider: HttpProvider<Payload>): Channel<Payload> {
  function read(result: HttpResult): Outcome {
    try {
      return result.kind === "reply" ? provider.outcome(result) : outcomeOfFailure(result);
    } catch (error) {
      return outcomeOfError(error);
    }
  }
  const { probe, batch } = provider;
  const send: Channel<Payload>["send"] = (message) => client.exchange(provider.request(message)).then(read);
  if (client.pipelining) {
    const pipelining = new Pipelining(client.pipelining, read);
    registerDispatch<Payload>(send, (message, onOutcome) =>
      pipelining.send(provider.request(message), onOutcome),
    );
  } else if (client.dispatch) {
    registerDispatch<Payload>(send, (message, onOutcome) =>
      client.dispatch?.(provider.request(message), (result) => onOutcome(read(result))),
    );
  }
  const channel: Channel<Payload> = {
    send,
    ...(probe && { probe: () => client.exchange(probe).then(read).then(asProbeOutcome) }),
    close: () => client.close(),
  };
  if (batch) {
    channel.sendBatch = async (outgoing) => {
      const result = await client.exchange(batch.request(outgoing));
      const readable = result.kind === "reply" && succeeded(result);
      return (readable && batch.accepted?.(result, outgoing.messages)) || read(result);
    };
    registerBatchSend(channel);
  }
  return channel;
}
