import type { Rate } from "../../support/units.ts";

/** What a channel's counts were, and when they were first seen like this. */
export interface QueueState {
  at: number;
  due: number;
  sending: number;
  /** Deliveries that are sent, failed or unknown. */
  tried: number;
}

/** On Cloud Run, nothing may be claimed between two sweeps, which are a minute apart. */
const LONGEST_IDLE_MS = 60_000;

/** More that is due says nothing about the workers, because members are admitted without them. */
export const hasMoved = (before: QueueState, now: QueueState): boolean =>
  now.due < before.due || now.sending !== before.sending || now.tried !== before.tried;

/** How long a working channel's counts may stand still while deliveries are due. */
export const longestStandstill = ({ timeout, rate }: { timeout: number; rate?: Rate | undefined }): number =>
  LONGEST_IDLE_MS + timeout + (rate ? (2 * rate.perMs) / rate.count : 0);
