import { hash } from "node:crypto";
import type { Offer, Snapshot, Step } from "./snapshot.ts";

/** The variant of members who get nothing, so that the campaign's effect can be measured. */
export const HOLDOUT = "holdout";
/** The variant of everyone else, where a campaign has a holdout and no variants. */
export const TREATED = "treated";

/** Depends on the campaign's first name and the member's id alone, so it is the same in every period and process. */
export function variantOf(
  { campaign, storedAs = campaign, holdout, variants }: Snapshot,
  memberId: string,
): string | undefined {
  if (!holdout && !variants) return undefined;
  const digest = hash("sha256", `${storedAs}\n${memberId}`);
  // The holdout and the variant use separate parts of the hash, so that changing the holdout moves nobody
  // between variants.
  const draw = (at: number): number => Number.parseInt(digest.slice(at, at + 8), 16) / 2 ** 32;
  if (draw(0) * 100 < (holdout ?? 0)) return HOLDOUT;
  if (!variants) return TREATED;

  let left = draw(8) * variants.reduce((sum, { weight }) => sum + weight, 0);
  return variants.find(({ weight }) => {
    left -= weight;
    return left < 0;
  })?.name;
}

export function offerFor(snapshot: Snapshot, variant: string | undefined): Offer {
  return snapshot.variants?.find(({ name }) => name === variant) ?? snapshot;
}

export const offersOf = (snapshot: Snapshot): readonly Offer[] => snapshot.variants ?? [snapshot];

/** Every way in which a message of the campaign may go, in any variant. */
export const stepsOf = (snapshot: Snapshot): Step[] =>
  offersOf(snapshot).flatMap(({ messages }) => messages.flatMap(({ steps }) => steps));
