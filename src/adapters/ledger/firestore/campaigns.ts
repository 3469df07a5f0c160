import { identityOf, type Snapshot } from "../../../domain/campaigns/snapshot.ts";
import type { CampaignStore } from "../../../pipeline/ledger/campaign-store.ts";
import { Blobs } from "./blobs.ts";
import { hashedId } from "./ids.ts";
import type { Tables } from "./tables.ts";

export function firestoreCampaigns({ connection, campaigns }: Tables): CampaignStore {
  const snapshots = new Blobs<Snapshot>(connection, connection.firestore, "snapshots");
  const loaded = new Map<string, Snapshot>();

  return {
    async identity(campaign) {
      return (await connection.get(campaigns, hashedId(campaign)))?.value.identity ?? null;
    },

    async register(snapshot, approve) {
      const { campaign: name } = snapshot;
      const identity = identityOf(snapshot);
      await connection.update(campaigns, hashedId(name), (pinned) => {
        approve(pinned?.identity ?? identity);
        return { name, identity };
      });
      const id = hashedId(JSON.stringify(snapshot));
      if (!(await snapshots.get(id))) await snapshots.put(id, snapshot);
      return id;
    },

    async snapshot(id) {
      const snapshot = loaded.get(id) ?? (await snapshots.get(id));
      if (!snapshot) throw new Error(`The ledger has no snapshot ${id}.`);
      loaded.set(id, snapshot);
      return snapshot;
    },
  };
}
