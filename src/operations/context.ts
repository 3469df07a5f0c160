import { openLedger } from "../adapters/ledger/open-ledger.ts";
import { type Config, type ConfigSource, loadConfig } from "../app/config/load.ts";
import type { Ledger } from "../pipeline/ledger/ledger.ts";
import { type Clock, type Random, systemClock } from "../support/clock.ts";
import { type Logger, plainLogger } from "../support/logger.ts";
import { type Patience, patience } from "../support/patience.ts";

/** What every operation works with. */
export interface Context {
  config: Config;
  ledger: Ledger;
  clock: Clock;
  random: Random;
  logger: Logger;
}

export interface OpenOptions extends ConfigSource {
  /** Default: warnings and errors on standard error. */
  logger?: Logger | undefined;
  clock?: Clock | undefined;
  random?: Random | undefined;
}

/** How long a launch waits for a ledger that has gone away. */
const OUTAGE_LIMIT_MS = 5 * 60_000;

export async function openContext(options: OpenOptions = {}): Promise<Context> {
  const { clock = systemClock, random = Math.random, logger = plainLogger(console.error) } = options;
  const config = await loadConfig(options);
  return { config, ledger: await openLedger(config, logger), clock, random, logger };
}

export function launchPatience({ clock, logger }: Context, signal: AbortSignal | undefined): Patience {
  return patience({ clock, logger, limitMs: OUTAGE_LIMIT_MS, signal });
}
