import type { Context } from "../../operations/context.ts";
import { isUnavailable } from "../../support/errors.ts";
import { within } from "../../support/within.ts";

const STUCK_MS = 30_000;
const SUSPECT_MS = 2000;
/** Under the second that Kubernetes gives a probe by default. */
const PROBE_MS = 500;

/** Whether the work loop is coming round. Waiting for the ledger is excused, since a restart would not help. */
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
