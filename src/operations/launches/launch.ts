import { inPeriod } from "../../domain/admission/admission.ts";
import { bindOptOuts } from "../../domain/consent/look-up.ts";
import type { MemberTexts } from "../../domain/members/member.ts";
import { admit, RunCancelledError } from "../../pipeline/admit/admit.ts";
import { pagesOf } from "../../pipeline/stage/staging.ts";
import { ahead } from "../../support/ahead.ts";
import type { Patience } from "../../support/patience.ts";
import { register } from "../campaigns/find-campaign.ts";
import { type Context, launchPatience } from "../context.ts";
import { type DeliverOptions, type DeliveryReport, deliver, type Feed } from "../deliveries/deliver.ts";
import type { Plan } from "./plan.ts";

export interface LaunchReport extends DeliveryReport {
  period: string;
  /** Members who got their grant from this call. */
  admitted: number;
  /** Members who already had it: from an earlier try, another process, run or event. */
  alreadyAdmitted: number;
  /** Members left out because the run was cancelled before it reached them. */
  notAdmitted: number;
  invalidRows: number;
  repeatedRows: number;
}

/** Admits a staged audience as a run, and delivers meanwhile. Launching the same audience again resumes. */
export async function launch(
  context: Context,
  { snapshot, period, staged }: Plan,
  options: DeliverOptions,
): Promise<LaunchReport> {
  const { ledger, clock } = context;
  const { campaign } = snapshot;
  const { digest, members, invalidRows, repeatedRows } = staged;
  const tally = { admitted: 0, alreadyAdmitted: 0, notAdmitted: 0 };

  const feed: Feed = async (wake, signal) => {
    const patiently = launchPatience(context, signal);
    const registered = { snapshot, snapshotId: await patiently(() => register(context, snapshot)) };
    const plan = {
      campaign,
      period,
      digest,
      source: staged.name,
      members,
      invalidRows,
      startedAt: clock.now(),
    };
    const run = await patiently(() => ledger.grants.openRun(plan));
    await bindAllOptOuts(
      context,
      pagesOf(ledger.audiences, staged, patiently, run.nextPage),
      patiently,
      signal,
    );
    tally.alreadyAdmitted = run.admitted;

    try {
      for await (const { page, members } of pagesOf(ledger.audiences, staged, patiently, run.nextPage)) {
        if (signal.aborted) return;
        const batch = {
          cohort: period,
          applicants: inPeriod(members, period),
          urgent: false,
          run: { id: run.id, page },
        };
        const admitted = (await patiently(() => admit(context, registered, batch))).filter(Boolean).length;
        tally.admitted += admitted;
        tally.alreadyAdmitted += members.ids.length - admitted;
        await patiently(() => eraseOvertaken(context, staged.id, page, members));
        wake();
      }
    } catch (error) {
      if (!(error instanceof RunCancelledError)) throw error;
      tally.notAdmitted = members - tally.admitted - tally.alreadyAdmitted;
      return;
    }
    await patiently(() => ledger.grants.sealRun(run.id, clock.now()));
    tally.alreadyAdmitted = members - tally.admitted;
  };

  const report = await deliver(context, { campaign, periods: [period] }, options, { snapshot, feed });
  return { period, ...tally, invalidRows, repeatedRows, ...report };
}

/** An erasure cannot reach a page that has been read and not yet admitted, so it is done again for those on it. */
async function eraseOvertaken(
  context: Context,
  audienceId: string,
  page: number,
  { ids }: MemberTexts,
): Promise<void> {
  for (const memberId of await context.ledger.audiences.erased(audienceId, page)) {
    if (ids.includes(memberId))
      await (await import("../consent/consent.ts")).eraseMember(context, { memberId });
  }
}

/** Done before anything is sent: an opted-out member on the last page may share an address with one on the first. */
async function bindAllOptOuts(
  { ledger }: Context,
  pages: AsyncIterable<{ members: MemberTexts }>,
  patiently: Patience,
  signal: AbortSignal,
): Promise<void> {
  if (!(await patiently(() => ledger.consent.any()))) return;
  const bound = ahead(pages, ({ members }) =>
    patiently(() => bindOptOuts(ledger.consent, ledger.installation.secret, members)),
  );
  for await (const _ of bound) if (signal.aborted) return;
}
