import type { Identity } from "../../domain/campaigns/identity.ts";
import { identityConflict } from "../../domain/campaigns/identity.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { identityOf } from "../../domain/campaigns/snapshot.ts";
import type { ProjectSettings } from "../../domain/project/settings.ts";
import { configError } from "../../support/problems.ts";
import type { PipelineContext } from "../context.ts";

/** Refuses a config change that could give members a second coupon or message. It writes nothing. */
export async function checkIdentity({ config, ledger }: PipelineContext, snapshot: Snapshot): Promise<void> {
  const pinned = await ledger.campaigns.identity(snapshot.campaign);
  if (pinned) approve(config, snapshot, pinned);
}

/** Pins the campaign's identity and stores the snapshot. Returns the snapshot's id. */
export function register({ config, ledger }: PipelineContext, snapshot: Snapshot): Promise<string> {
  return ledger.campaigns.register(snapshot, (pinned) => approve(config, snapshot, pinned));
}

function approve(config: ProjectSettings, snapshot: Snapshot, pinned: Identity): void {
  const message = identityConflict(pinned, identityOf(snapshot));
  if (message) throw configError([{ path: ["campaigns", snapshot.campaign], message }], config.locate);
}
