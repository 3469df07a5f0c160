import { scheduleProblems } from "../../../domain/schedules/plan.ts";
import { check } from "../../../operations/campaigns/check.ts";
import { subscriptionProblems } from "../../../operations/pubsub/subscription-problems.ts";
import { configError } from "../../../support/problems.ts";
import { loadConfig } from "../../config/load.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { plural, print } from "../print.ts";

export async function run(flags: ProjectOptions): Promise<number> {
  const config = await loadConfig({ config: flags.config });
  check(config, Date.now());
  const problems = [...scheduleProblems(config), ...subscriptionProblems(config)];
  if (problems.length > 0) throw configError(problems, config.locate);
  print(
    flags,
    { campaigns: Object.keys(config.campaigns), channels: Object.keys(config.channels) },
    ({ campaigns, channels }) => [
      `The config is valid: ${plural(campaigns.length, "campaign")} on ${plural(channels.length, "channel")}.`,
    ],
  );
  return EXIT.done;
}
