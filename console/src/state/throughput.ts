import type { CampaignSummary } from "../../../src/operations/campaigns/overview.ts";
import { createStore, useStore } from "./store.ts";

export interface Sample {
  at: number;
  /** Deliveries whose attempts have finished. */
  tried: number;
}

export interface Point {
  at: number;
  perSecond: number;
}

const KEPT_MS = 15 * 60_000;
/** Rates are averaged over this long, because workers record their results in batches. */
const WINDOW_MS = 10_000;

/** The ledger keeps counts, not their history, so the tab remembers those that it has seen. */
const samples = createStore<ReadonlyMap<string, readonly Sample[]>>(new Map());

export function recordCounts(campaigns: readonly CampaignSummary[], at: number): void {
  const next = campaigns.map(({ campaign, deliveries: { sent, failed, unknown } }): [string, Sample[]] => {
    const kept = (samples.get().get(campaign) ?? []).filter((sample) => sample.at > at - KEPT_MS);
    return [campaign, [...kept, { at, tried: sent + failed + unknown }]];
  });
  samples.set(new Map(next));
}

function ratesOf(all: readonly Sample[]): Point[] {
  return all.slice(1).map(({ at, tried }, before) => {
    const from = all[
      Math.min(
        before,
        all.findIndex((sample) => sample.at >= at - WINDOW_MS),
      )
    ] as Sample;
    // A replay lowers the count, but a rate must not be negative.
    return { at, perSecond: (Math.max(0, tried - from.tried) * 1000) / Math.max(1, at - from.at) };
  });
}

export function useThroughput(campaign: string): { points: Point[]; perSecond: number } {
  const points = ratesOf(useStore(samples).get(campaign) ?? []);
  return { points, perSecond: points.at(-1)?.perSecond ?? 0 };
}
