import { inPeriod } from "../../domain/admission/admission.ts";
import type { Audience } from "../../domain/members/audience.ts";
import { slices } from "../../support/collections.ts";
import { launchRetrier, type PipelineContext } from "../context.ts";
import type { Run } from "../ledger/grant-store.ts";

const IDS_PER_READ = 2000;

/** Those of the items whose member has no grant yet. */
async function ungranted<Item>(
  context: PipelineContext,
  { campaign, period }: Pick<Run, "campaign" | "period">,
  items: readonly Item[],
  idOf: (item: Item) => string,
  signal: AbortSignal | undefined,
): Promise<Item[]> {
  const retryWhileUnavailable = launchRetrier(context, signal);
  const left: Item[] = [];
  for (const page of slices(items, IDS_PER_READ)) {
    const applicants = inPeriod({ ids: page.map(idOf), texts: [] }, period);
    const facts = await retryWhileUnavailable(() =>
      context.ledger.grants.facts({ campaign, cohort: period, applicants }),
    );
    left.push(...page.filter((_, position) => !facts.alreadyAdmitted.has(position)));
  }
  return left;
}

/** The audience without the members who hold a grant for one of the periods. */
export function withoutGranted(
  context: PipelineContext,
  audience: Audience,
  {
    campaign,
    periods,
    signal,
  }: { campaign: string; periods: readonly string[]; signal: AbortSignal | undefined },
): Audience {
  if (periods.length === 0) return audience;
  let reached = 0;
  return {
    name: audience.name,
    get columns() {
      return audience.columns;
    },
    get passedOver() {
      return { notDue: audience.passedOver?.notDue ?? 0, reached };
    },
    async *batches() {
      for await (const batch of audience.batches()) {
        let left = batch.filter((row) => "member" in row);
        for (const period of periods)
          left = await ungranted(
            context,
            { campaign, period },
            left,
            ({ member }) => member.member_id,
            signal,
          );
        const wanted = new Set(left);
        const kept = batch.filter((row) => !("member" in row) || wanted.has(row));
        reached += batch.length - kept.length;
        yield kept;
      }
    },
  };
}
