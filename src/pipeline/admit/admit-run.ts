import { inPeriod } from "../../domain/admission/admission.ts";
import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { bindOptOuts } from "../../domain/consent/look-up.ts";
import type { MemberTexts } from "../../domain/members/member.ts";
import { mapWithPrefetch } from "../../support/prefetch.ts";
import type { Retrier } from "../../support/retrier.ts";
import type { PipelineContext } from "../context.ts";
import { launchRetrier } from "../context.ts";
import type { StagedAudience } from "../stage/staging.ts";
import { pagesOf } from "../stage/staging.ts";
import { admit, RunCancelledError } from "./admit.ts";
import { register } from "./register.ts";

/** Everything that a launch will do, fixed before anything is issued. */
export interface Plan {
  snapshot: Snapshot;
  period: string;
  staged: StagedAudience;
}

export interface RunCounts {
  /** Members who got their grant from this call. */
  admitted: number;
  /** Members who already had it: from an earlier try, another process, run or event. */
  alreadyAdmitted: number;
  /** Members left out because the run was cancelled before it reached them. */
  notAdmitted: number;
}

export interface RunOptions {
  /** Ends the admission after the current page. */
  signal: AbortSignal;
  /** Called after each page is committed. It must be safe to repeat. */
  onPage(page: number, members: MemberTexts): Promise<void>;
}

/** Admits a staged audience as a run, a page at a time. Admitting the same audience again resumes the run. */
export async function admitRun(
  context: PipelineContext,
  { snapshot, period, staged }: Plan,
  { signal, onPage }: RunOptions,
): Promise<RunCounts> {
  const { ledger, clock } = context;
  const { campaign } = snapshot;
  const { digest, members: total, invalidRows, name: source } = staged;
  const retryWhileUnavailable = launchRetrier(context, signal);
  const registered = { snapshot, snapshotId: await retryWhileUnavailable(() => register(context, snapshot)) };
  const plan = { campaign, period, digest, source, members: total, invalidRows, startedAt: clock.now() };
  const run = await retryWhileUnavailable(() => ledger.grants.openRun(plan));
  const pagesLeft = (): ReturnType<typeof pagesOf> =>
    pagesOf(ledger.audiences, staged, retryWhileUnavailable, run.nextPage);
  await bindAllOptOuts(context, pagesLeft(), retryWhileUnavailable, signal);

  const counts = { admitted: 0, alreadyAdmitted: run.admitted, notAdmitted: 0 };
  try {
    for await (const { page, members } of pagesLeft()) {
      if (signal.aborted) return counts;
      const batch = {
        cohort: period,
        applicants: inPeriod(members, period),
        urgent: false,
        run: { id: run.id, page },
      };
      const admitted = (await retryWhileUnavailable(() => admit(context, registered, batch))).filter(
        Boolean,
      ).length;
      counts.admitted += admitted;
      counts.alreadyAdmitted += members.ids.length - admitted;
      await retryWhileUnavailable(() => onPage(page, members));
    }
  } catch (error) {
    if (!(error instanceof RunCancelledError)) throw error;
    return { ...counts, notAdmitted: total - counts.admitted - counts.alreadyAdmitted };
  }
  await retryWhileUnavailable(() => ledger.grants.sealRun(run.id, clock.now()));
  return { ...counts, alreadyAdmitted: total - counts.admitted };
}

/** Done before anything is sent: an opted-out member on the last page may share an address with one on the first. */
async function bindAllOptOuts(
  { ledger }: PipelineContext,
  pages: AsyncIterable<{ members: MemberTexts }>,
  retryWhileUnavailable: Retrier,
  signal: AbortSignal,
): Promise<void> {
  if (!(await retryWhileUnavailable(() => ledger.consent.any()))) return;
  const bound = mapWithPrefetch(pages, ({ members }) =>
    retryWhileUnavailable(() => bindOptOuts(ledger.consent, ledger.installation.secret, members)),
  );
  for await (const _ of bound) if (signal.aborted) return;
}
