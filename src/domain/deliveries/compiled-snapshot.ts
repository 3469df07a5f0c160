import type { CampaignStore } from "../../pipeline/ledger/campaign-store.ts";
import { Renderer } from "../campaigns/renderer.ts";
import type { Snapshot } from "../campaigns/snapshot.ts";
import { Timetable, type Timing } from "../campaigns/timetable.ts";
import type { ChannelType } from "../channels/channel.ts";
import type { Rules } from "./screening.ts";

/** A snapshot, ready to screen and render with. */
export interface Edition extends Rules {
  renderer: Renderer;
}

/** Today's timing of a campaign, if it is still in the config. */
export type TimingSource = (campaign: string) => Timing | undefined;

export function editionOf(
  snapshot: Snapshot,
  types: readonly ChannelType[],
  timing = snapshot.timing ?? {},
): Edition {
  const { transactional, timezone } = snapshot;
  return {
    renderer: new Renderer(snapshot, types),
    transactional,
    timetable: new Timetable(timing, timezone),
  };
}

/** Snapshots never change, so each is loaded and parsed once. */
export class Editions {
  readonly #campaigns: CampaignStore;
  readonly #types: readonly ChannelType[];
  readonly #timingOf: TimingSource | undefined;
  readonly #loaded = new Map<string, Edition>();

  /** Timing changes no byte of a message, so an edit to it applies to deliveries that are already waiting. */
  constructor(campaigns: CampaignStore, types: readonly ChannelType[], timingOf?: TimingSource) {
    this.#campaigns = campaigns;
    this.#types = types;
    this.#timingOf = timingOf;
  }

  async load(snapshotIds: Iterable<string>): Promise<void> {
    for (const id of snapshotIds) {
      if (this.#loaded.has(id)) continue;
      const snapshot = await this.#campaigns.snapshot(id);
      this.#loaded.set(id, editionOf(snapshot, this.#types, this.#timingOf?.(snapshot.campaign)));
    }
  }

  get(snapshotId: string): Edition {
    const edition = this.#loaded.get(snapshotId);
    if (!edition) throw new Error(`Snapshot ${snapshotId} was used before it was loaded.`);
    return edition;
  }
}
