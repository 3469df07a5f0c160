import type { Channel, Outgoing } from "../../../domain/channels/channel.ts";
import { registerDispatch } from "../../../domain/channels/dispatch.ts";
import { type Outcome, outcomeOfError } from "../../../domain/channels/outcome.ts";
import type { HttpClient, HttpFailure, HttpReply, HttpRequest } from "./client.ts";
import { asProbeOutcome, outcomeOfFailure } from "./replies.ts";

/** What differs between HTTP providers. */
export interface HttpProvider<Payload> {
  request(message: Outgoing<Payload>): HttpRequest;
  outcome(reply: HttpReply): Outcome;
  /** A request that changes nothing, and whose reply `outcome` can read too. */
  probe?: HttpRequest;
}

export function httpChannel<Payload>(client: HttpClient, provider: HttpProvider<Payload>): Channel<Payload> {
  function read(result: HttpReply | HttpFailure): Outcome {
    try {
      return result.kind === "reply" ? provider.outcome(result) : outcomeOfFailure(result);
    } catch (error) {
      return outcomeOfError(error);
    }
  }
  const { probe } = provider;
  const send: Channel<Payload>["send"] = (message) => client.exchange(provider.request(message)).then(read);
  if (client.dispatch) {
    registerDispatch<Payload>(send, (message, onOutcome) =>
      client.dispatch?.(provider.request(message), (result) => onOutcome(read(result))),
    );
  }
  return {
    send,
    ...(probe && { probe: () => client.exchange(probe).then(read).then(asProbeOutcome) }),
    close: () => client.close(),
  };
}
