import type { Context } from "../../operations/context.ts";
import { isUnavailable } from "../../support/errors.ts";
import { within } from "../../support/within.ts";

const STUCK_MS = 30_000;
const SUSPECT_MS = 2000;
/** This is shorter than Kubernetes' default probe timeout of one second. */
const PROBE_MS = 500;

/**
 * Reports whether the work loop is still running. A wait for the ledger does not count as stuck, because a
 * restart would not help.
 */
export function liveness(
  { ledger, clock }: Pick<Context, "ledger" | "clock">,
  worker: { readonly stalledMs: number },
): () => Promise<boolean> {
  let ledgerDownAt = Number.NEGATIVE_INFINITY;
  return async () => {
    if (worker.stalledMs < SUSPECT_MS) return true;
    const answer = ledger.channels.holds().catch((error) => {
      if (!isUnavailable(error)) throw error;
    });
    if (!(await within(clock, PROBE_MS, answer))) ledgerDownAt = clock.elapsed();
    return Math.min(worker.stalledMs, clock.elapsed() - ledgerDownAt) < STUCK_MS;
  };
}
