import type { Hold } from "../../domain/deliveries/breaker.ts";

/** What all workers share about a channel. */
export interface ChannelStore {
  holds(): Promise<Hold[]>;
  /** Holds a channel, unless it is held already. */
  hold(hold: Hold): Promise<void>;
  /** Gives a trial that is due to one caller, and keeps others off it until `until`. */
  takeTrial(channel: string, now: number, until: number): Promise<Hold | null>;
  /** Records how a trial went: the hold as it now stands, or null to lift it. */
  endTrial(channel: string, hold: Hold | null): Promise<void>;
  /** Reserves the next free stretch of a rate-limited channel's time, and returns its start. */
  reserve(channel: string, notBefore: number, lengthMs: number): Promise<number>;
}
