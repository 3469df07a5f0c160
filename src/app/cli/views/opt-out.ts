import type { OptOutView } from "../../../operations/consent/consent.ts";

export function describeOptOut({ kind, channel, source, reason, at, removedAt }: OptOutView): string {
  const what =
    kind === "suppression"
      ? `address suppressed after ${channel}`
      : `opted out of ${channel ?? "all channels"}`;
  return `  ${at}  ${what}, by ${source}${reason ? ` (${reason})` : ""}${removedAt ? `; lifted ${removedAt}` : ""}`;
}
