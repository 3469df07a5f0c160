import { randomUUID } from "node:crypto";
import { sizeProblem } from "../../../domain/admission/expected-size.ts";
import { checkedSnapshot } from "../../../domain/campaigns/check.ts";
import type { Snapshot } from "../../../domain/campaigns/snapshot.ts";
import { campaignNamed } from "../../../domain/campaigns/source.ts";
import { checkIdentity, register } from "../../../pipeline/admit/register.ts";
import { launchRetrier } from "../../../pipeline/context.ts";
import type { Run } from "../../../pipeline/ledger/grant-store.ts";
import { discard, type StageOptions, stageAudience } from "../../../pipeline/stage/stage-audience.ts";
import { IchidoError } from "../../../support/errors.ts";
import { openAudience } from "../../launches/open-audience.ts";
import { type Guards, guardLaunch, refuseIfEnded } from "../../launches/plan.ts";
import type { Cloud } from "../google-context.ts";
import { badRowsError, writeBadRows } from "./bad-rows.ts";
import { type Manifest, manifestUrl, readManifest } from "./manifest.ts";
import { digestOf, type FanoutPlan, runsOf } from "./plan.ts";
import { openSource, type SourceOptions } from "./source.ts";
import { writeChunks } from "./write-chunks.ts";

export type ExportOptions = SourceOptions & StageOptions & Guards;

/** The plan's run: the one that exists, or else a new one whose chunks are written. It issues nothing. */
export async function exportStep(cloud: Cloud, plan: FanoutPlan, options: ExportOptions): Promise<Run> {
  const { ledger, clock } = cloud;
  const { campaign, period } = plan;
  const retryWhileUnavailable = launchRetrier(cloud, options.signal);
  const snapshot = checkedSnapshot(cloud, campaign, clock.now());
  await checkIdentity(cloud, snapshot);
  const earlier = await runsOf(cloud, plan);
  if (earlier[0] && !options.requery) return earlier[0];
  await refuseIfEnded(cloud, snapshot, period);

  const run = {
    campaign,
    period,
    digest: digestOf(plan, earlier.length + 1),
    source: plan.folder,
    startedAt: clock.now(),
  };
  const mine = await prepare(cloud, plan, snapshot, options);
  // Of two processes that got this far, the first to write the manifest decides what the chunks are.
  const first = await (await cloud.store()).create(
    manifestUrl(run),
    JSON.stringify(mine),
    "application/json",
  );
  const { chunks, alreadyAdmitted, invalidRows } = first ? mine : await readManifest(cloud, run);
  const members = chunks.reduce((sum, chunk) => sum + chunk.members, alreadyAdmitted);

  await retryWhileUnavailable(() => register(cloud, snapshot));
  return retryWhileUnavailable(() => ledger.grants.openRun({ ...run, members, invalidRows }));
}

/** Checks the audience by the same rules as `send`, and writes its chunks to a folder of this process's own. */
async function prepare(
  cloud: Cloud,
  plan: FanoutPlan,
  snapshot: Snapshot,
  options: ExportOptions,
): Promise<Manifest> {
  const { campaign, period, label } = plan;
  const { audience, job, rows } = await openSource(cloud, plan, options);
  if (rows !== undefined && options.expect === undefined) refuseRunaway(cloud, campaign, rows);
  const folder = `${plan.folder}/${randomUUID()}`;
  // This applies the campaign's birthday rule, if it has one.
  const chosen = await openAudience(cloud, { campaign, period, label, audience });
  const staged = await stageAudience(cloud, { snapshot, period, audience: chosen }, options);
  try {
    const { invalidRows, repeatedRows } = staged;
    const rejects = invalidRows > 0 ? `${folder}/rejected.jsonl` : null;
    if (rejects) {
      await writeBadRows(cloud, staged, audience, rejects);
      if (!options.skipInvalid) throw await badRowsError(cloud, staged, audience, rejects);
    }
    await guardLaunch(cloud, { snapshot, period, staged }, options);
    const chunks = await writeChunks(cloud, plan, { staged, folder, signal: options.signal });
    const alreadyAdmitted = chunks.reduce((left, chunk) => left - chunk.members, staged.members);
    return { source: audience.name, job, invalidRows, repeatedRows, alreadyAdmitted, rejects, chunks };
  } finally {
    await discard(cloud, staged);
  }
}

/** Checks BigQuery's own row count, so that a result of the wrong size is refused without being read. */
function refuseRunaway({ campaigns }: Cloud, campaign: string, rows: number): void {
  const problem = sizeProblem(campaignNamed(campaigns, campaign).definition.expectedMembers, rows);
  if (!problem) return;
  const fix = `If that is right, run it with --expect ${rows}; once the data is mended, with --requery`;
  throw new IchidoError("audience", `BigQuery: ${problem}. Nothing was issued. ${fix}.`);
}
