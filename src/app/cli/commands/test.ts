import { sendSamples } from "../../../operations/launches/send-test.ts";
import { systemClock } from "../../../support/clock.ts";
import { loadProject } from "../../config/load.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { print } from "../print.ts";

interface TestFlags extends ProjectOptions {
  to: string[];
  field?: Record<string, string>;
  channel?: string;
  variant?: string;
}

const WORDS = { accepted: "sent", retry: "not sent", rejected: "refused", unknown: "may have been sent" };

export async function run(campaign: string, flags: TestFlags): Promise<number> {
  const context = {
    ...(await loadProject({ config: flags.config })),
    clock: systemClock,
    random: Math.random,
  };
  // This command opens no ledger, so that a channel can be tested before one exists. It writes no audit record.
  const results = await sendSamples(context, {
    campaign,
    to: flags.to,
    fields: flags.field,
    channel: flags.channel,
    variant: flags.variant,
  });
  print(flags, results, () =>
    results.map(
      ({ channel, outcome }) =>
        `${channel}: ${WORDS[outcome.kind]}${"detail" in outcome ? ` (${outcome.detail})` : ""}`,
    ),
  );
  return results.every(({ outcome }) => outcome.kind === "accepted") ? EXIT.done : EXIT.error;
}
