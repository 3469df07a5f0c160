import type { ProjectSettings } from "../../domain/project/settings.ts";
import { configError } from "../../support/problems.ts";
import type { GoogleConfig } from "./schema.ts";

/** The parts of the config that Google's clients read. */
export interface GoogleSettings extends Pick<ProjectSettings, "timezone" | "audiences" | "locate"> {
  google?: GoogleConfig | undefined;
}

/** A key under `google` that is optional in the config, but that the work at hand needs. */
export function requireKey<Key extends keyof GoogleConfig>(
  config: GoogleSettings,
  key: Key,
  purpose: string,
): NonNullable<GoogleConfig[Key]> {
  const value = config.google?.[key];
  if (value !== undefined) return value;
  throw missingKey(config, [key], purpose);
}

export function missingKey({ locate }: GoogleSettings, path: readonly string[], purpose: string): Error {
  return configError(
    [{ path: ["google", ...path], message: `is missing; it is needed to ${purpose}` }],
    locate,
  );
}

/** Cloud Run gives no CPU between requests, so such a process must run no worker or timer of its own. */
export const worksOnlyInRequests = (config: GoogleSettings): boolean => config.google?.mode === "push";
