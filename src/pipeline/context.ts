import type { Project } from "../domain/campaigns/source.ts";
import type { Clock, Random } from "../support/clock.ts";
import type { Logger } from "../support/logger.ts";
import type { Retrier } from "../support/retrier.ts";
import { createRetrier } from "../support/retrier.ts";
import type { Ledger } from "./ledger/ledger.ts";

/** What every step of the pipeline works with. */
export interface PipelineContext extends Project {
  ledger: Ledger;
  clock: Clock;
  random: Random;
  logger: Logger;
}

/** How long a launch waits for a ledger that has gone away. */
const OUTAGE_LIMIT_MS = 5 * 60_000;

export function launchRetrier({ clock, logger }: PipelineContext, signal: AbortSignal | undefined): Retrier {
  return createRetrier({ clock, logger, limitMs: OUTAGE_LIMIT_MS, signal });
}
