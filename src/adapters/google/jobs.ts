import type { Logger } from "../../support/logger.ts";
import { withGoogleError } from "./errors.ts";
import type { GoogleSettings } from "./settings.ts";

const CLOUD_RUN = "https://run.googleapis.com";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const TIMEOUT_MS = 20_000;

/**
 * Starts `ichido fanout` as a Cloud Run job, and returns once Cloud Run has taken it. Starting it
 * twice is harmless. Give `period` uncut, such as the schedule's due time: there is one fan-out for
 * each `--period`, so a daily schedule under `once: year` that passed `2026` would run only once.
 */
export async function startFanoutJob(
  { config, logger }: { config: GoogleSettings; logger: Logger },
  { campaign, period, skipInvalid }: { campaign: string; period: string; skipInvalid?: boolean | undefined },
): Promise<void> {
  const { google } = config;
  const job = google?.fanout?.job;
  if (!job) throw new Error("No fan-out job is configured");
  const args = ["fanout", campaign, "--period", period];
  if (skipInvalid) args.push("--skip-invalid");
  const endpoint = google.endpoints.run ?? CLOUD_RUN;
  const { GoogleAuth } = await import("google-auth-library");
  const { credentialsFor, isEmulator } = await import("./credentials.ts");
  const auth = new GoogleAuth({
    scopes: SCOPE,
    projectId: google.project,
    ...credentialsFor(isEmulator(endpoint)),
  });
  await withGoogleError(
    `start the Cloud Run job ${job}`,
    auth.request({
      method: "POST",
      url: new URL(`/v2/${job}:run`, endpoint),
      data: { overrides: { containerOverrides: [{ args }] } },
      timeout: TIMEOUT_MS,
    }),
  );
  logger.info({ campaign, period, job }, "Started the fan-out job");
}
