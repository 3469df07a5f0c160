import type { Grain } from "./period.ts";

/** The settings that decide whether a member has already had a campaign. The ledger stores them at the first launch. */
export interface Identity {
  grain: Grain;
  messageIds: readonly string[];
}

/** Why `wanted` may not replace `pinned`, with the fix. Adding messages at the end is allowed. */
export function identityConflict(pinned: Identity, wanted: Identity): string | null {
  if (pinned.grain !== wanted.grain) {
    return (
      `it was launched with "once: ${pinned.grain}", and "once: ${wanted.grain}" would give members a second ` +
      "coupon. Change it back, or make a campaign with a new name"
    );
  }
  const position = pinned.messageIds.findIndex((id, index) => wanted.messageIds[index] !== id);
  if (position < 0) return null;
  const id = pinned.messageIds[position];
  return (
    `it was launched with the messages [${pinned.messageIds.join(", ")}], and they cannot be removed, renamed ` +
    `or reordered. Put "${id}" back as message ${position + 1}; to send it on another channel, give it "id: ${id}". ` +
    `If you renamed the channel "${id}", add "formerly: ${id}" to the channel`
  );
}
