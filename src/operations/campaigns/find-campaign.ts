import { type Config, campaignNamed } from "../../app/config/load.ts";
import { type Identity, identityConflict } from "../../domain/campaigns/identity.ts";
import { type Grain, periodOf } from "../../domain/campaigns/period.ts";
import { identityOf, type Snapshot } from "../../domain/campaigns/snapshot.ts";
import { IchidoError } from "../../support/errors.ts";
import { configError } from "../../support/problems.ts";
import type { Context } from "../context.ts";

export function requirePeriod(
  config: Config,
  campaign: string,
  grain: Grain,
  label: string | undefined,
): string {
  const period = periodOf(grain, label, config.timezone);
  if (!period.ok) throw new IchidoError("usage", `Campaign "${campaign}": ${period.problem}.`);
  return period.value;
}

/** For reading or mending records, which outlive their campaign's entry in the config. */
export async function findCampaign(
  { config, ledger }: Context,
  campaign: string,
  label: string | undefined,
): Promise<{ grain: Grain; period: string | undefined }> {
  const grain = (await ledger.campaigns.identity(campaign))?.grain ?? campaignNamed(config, campaign).once;
  return { grain, period: label === undefined ? undefined : requirePeriod(config, campaign, grain, label) };
}

/** The periods to count for a status or report; undefined for all. */
export async function countedPeriods(
  context: Context,
  { campaign, period: label }: { campaign: string; period?: string | undefined },
): Promise<string[] | undefined> {
  const { grain, period } = await findCampaign(context, campaign, label);
  if (period === undefined) return undefined;
  if (grain === "event" && (await context.ledger.records.count(campaign, [""])).length > 0) {
    throw new IchidoError(
      "usage",
      `The events of "${campaign}" are counted together; export one period instead.`,
    );
  }
  return [period];
}

/** Refuses an edit that would reset "once", without pinning anything. */
export async function checkIdentity({ config, ledger }: Context, snapshot: Snapshot): Promise<void> {
  const pinned = await ledger.campaigns.identity(snapshot.campaign);
  if (pinned) approve(config, snapshot, pinned);
}

/** Pins the campaign's identity and stores the snapshot. Returns the snapshot's id. */
export function register({ config, ledger }: Context, snapshot: Snapshot): Promise<string> {
  return ledger.campaigns.register(snapshot, (pinned) => approve(config, snapshot, pinned));
}

function approve(config: Config, snapshot: Snapshot, pinned: Identity): void {
  const message = identityConflict(pinned, identityOf(snapshot));
  if (message) throw configError([{ path: ["campaigns", snapshot.campaign], message }], config.locate);
}
