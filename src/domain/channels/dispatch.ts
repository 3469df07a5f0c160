import type { Channel, Outgoing } from "./channel.ts";
import type { Outcome } from "./outcome.ts";

/** A channel's `send` with a callback, which is quicker than a promise. It calls back once, and not before it returns. */
export type Dispatch<Payload> = (message: Outgoing<Payload>, onOutcome: (outcome: Outcome) => void) => void;

/** Keyed by the `send` function, not the channel, so that a wrapper which replaces `send` is still called. */
const dispatches = new WeakMap<object, Dispatch<never>>();

export function registerDispatch<Payload>(send: Channel<Payload>["send"], dispatch: Dispatch<Payload>): void {
  dispatches.set(send, dispatch);
}

export function dispatchOf<Payload>({ send }: Channel<Payload>): Dispatch<Payload> | undefined {
  return dispatches.get(send) as Dispatch<Payload> | undefined;
}
