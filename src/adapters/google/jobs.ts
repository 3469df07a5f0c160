import type { Config } from "../../app/config/load.ts";
import { googleSourceOf } from "../../domain/campaigns/schema/google-source.ts";
import type { Context } from "../../operations/context.ts";
import { explained } from "./faults.ts";

const CLOUD_RUN = "https://run.googleapis.com";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const TIMEOUT_MS = 20_000;

/** Whether a trigger of this campaign starts a Cloud Run job, instead of a run in this process. */
export function hasFanoutJob(config: Config, campaign: string): boolean {
  return config.google?.fanout?.job !== undefined && googleSourceOf(config.campaigns[campaign]) !== undefined;
}

/**
 * Starts `ichido fanout` as a Cloud Run job, and returns once Cloud Run has taken it. Starting it
 * twice is harmless. Give `period` uncut, such as the schedule's due time: there is one fan-out for
 * each `--period`, so a daily schedule under `once: year` that passed `2026` would run only once.
 */
export async function startFanoutJob(
  { config, logger }: Pick<Context, "config" | "logger">,
  { campaign, period }: { campaign: string; period: string },
): Promise<void> {
  const { google } = config;
  const job = google?.fanout?.job;
  if (!job) throw new Error("No fan-out job is configured");
  const args = ["fanout", campaign, "--period", period];
  if (config.campaigns[campaign]?.schedule?.skipInvalid) args.push("--skip-invalid");
  const endpoint = google.endpoints.run ?? CLOUD_RUN;
  const { GoogleAuth } = await import("google-auth-library");
  const { credentialsFor, isEmulator } = await import("./credentials.ts");
  const auth = new GoogleAuth({
    scopes: SCOPE,
    projectId: google.project,
    ...credentialsFor(isEmulator(endpoint)),
  });
  await explained(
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
