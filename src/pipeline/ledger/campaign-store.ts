import type { Identity } from "../../domain/campaigns/identity.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";

export interface CampaignStore {
  /** Returns the campaign's stored identity, or null if the campaign was never launched. */
  identity(campaign: string): Promise<Identity | null>;
  /** Stores a snapshot once and pins its identity. `approve` throws to keep the identity that is pinned. */
  register(snapshot: Snapshot, approve: (pinned: Identity) => void): Promise<string>;
  snapshot(id: string): Promise<Snapshot>;
}
