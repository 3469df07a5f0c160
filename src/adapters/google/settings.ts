import type { Config } from "../../app/config/load.ts";
import { configError } from "../../support/problems.ts";
import type { GoogleConfig } from "./schema.ts";

/** A key under `google` that is optional in the config, but that the work at hand needs. */
export function requireKey<Key extends keyof GoogleConfig>(
  config: Config,
  key: Key,
  purpose: string,
): NonNullable<GoogleConfig[Key]> {
  const value = config.google?.[key];
  if (value !== undefined) return value;
  throw missingKey(config, [key], purpose);
}

export function missingKey({ locate }: Config, path: readonly string[], purpose: string): Error {
  return configError(
    [{ path: ["google", ...path], message: `is missing; it is needed to ${purpose}` }],
    locate,
  );
}

/** Cloud Run gives no CPU between requests, so such a process must run no worker or timer of its own. */
export const worksOnlyInRequests = (config: Config): boolean => config.google?.mode === "push";
