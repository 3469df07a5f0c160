import { inPeriod } from "../../../domain/admission/admission.ts";
import { launchRetrier } from "../../../pipeline/context.ts";
import { areErased } from "../../../pipeline/erase/erased-rows.ts";
import type { Run } from "../../../pipeline/ledger/grant-store.ts";
import { slices } from "../../../support/collections.ts";
import type { GoogleContext } from "../google-context.ts";

const IDS_PER_READ = 2000;

export const memberIdOf = (event: Buffer): string => JSON.parse(event.toString()).member_id;

/** Those of the items whose member has no grant yet. */
export async function ungranted<Item>(
  googleContext: GoogleContext,
  { campaign, period }: Pick<Run, "campaign" | "period">,
  items: readonly Item[],
  idOf: (item: Item) => string,
  signal: AbortSignal | undefined,
): Promise<Item[]> {
  const retryWhileUnavailable = launchRetrier(googleContext, signal);
  const left: Item[] = [];
  for (const page of slices(items, IDS_PER_READ)) {
    const applicants = inPeriod({ ids: page.map(idOf), texts: [] }, period);
    const facts = await retryWhileUnavailable(() =>
      googleContext.ledger.grants.facts({ campaign, cohort: period, applicants }),
    );
    left.push(...page.filter((_, position) => !facts.alreadyAdmitted.has(position)));
  }
  return left;
}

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
