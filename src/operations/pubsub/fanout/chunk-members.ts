import { launchRetrier } from "../../../pipeline/context.ts";
import { areErased } from "../../../pipeline/erase/erased-rows.ts";
import { slices } from "../../../support/collections.ts";
import type { GoogleContext } from "../google-context.ts";

const IDS_PER_READ = 2000;

export const memberIdOf = (event: Buffer): string => JSON.parse(event.toString()).member_id;

/** Those of a chunk's events whose member has not been erased since the export. */
export async function withoutErasedMembers(
  googleContext: GoogleContext,
  events: readonly Buffer[],
  signal: AbortSignal | undefined,
): Promise<Buffer[]> {
  const { ledger } = googleContext;
  const retryWhileUnavailable = launchRetrier(googleContext, signal);
  if ((await retryWhileUnavailable(() => ledger.erasures.state())).version === 0) return [...events];
  const left: Buffer[] = [];
  for (const page of slices(events, IDS_PER_READ)) {
    const members = page.map((event) => JSON.parse(event.toString()));
    const erased = await retryWhileUnavailable(() => areErased(ledger, members));
    left.push(...page.filter((_, position) => !erased[position]));
  }
  return left;
}
