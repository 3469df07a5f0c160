import type { Config } from "../../app/config/load.ts";
import { noSuchCampaign, type Problem } from "../../support/problems.ts";

/** Subscriptions that could never be consumed as events. */
export function subscriptionProblems({ subscriptions, campaigns, google }: Config): Problem[] {
  return subscriptions.flatMap(({ name, campaign }, index) => {
    const at = (key: string, message: string): Problem[] => [
      { path: ["subscriptions", index, key], message },
    ];
    if (name === google?.fanout?.chunkSubscription)
      return at("name", "this is google.fanout.chunkSubscription; take it out of this list");
    if (name === google?.deadLetters.subscription)
      return at("name", "this is the dead-letter subscription; take it out of this list");
    if (campaign === undefined || Object.hasOwn(campaigns, campaign)) return [];
    return at("campaign", noSuchCampaign(campaign, Object.keys(campaigns)));
  });
}
