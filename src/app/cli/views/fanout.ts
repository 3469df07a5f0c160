import { describeBytes } from "../../../adapters/audiences/bigquery/query.ts";
import type { FanoutReport } from "../../../operations/pubsub/fanout/fanout.ts";
import { count, plural, table } from "../print.ts";
import { describeOverBudget } from "./status.ts";

export function describeFanout(report: FanoutReport): string[] {
  const { campaign, period, state, members, admitted, invalidRows, chunks, unfinished, published } = report;
  const { job, alreadyAdmitted, erased, toMend, repeatedRows, rejects } = report.export ?? {};
  const rows: [string, string | false | 0 | null | undefined][] = [
    ["billed", job && `${describeBytes(job.bytesBilled)}, by the job ${job.id}`],
    ["members", count(members)],
    ["already admitted", alreadyAdmitted && count(alreadyAdmitted)],
    ["to mend", toMend && count(toMend)],
    ["admitted", state === "reconciled" && count(admitted)],
    ["erased", erased && `${count(erased)} left out`],
    ["repeated rows", repeatedRows && `${count(repeatedRows)}, counted once`],
    ["bad rows", invalidRows && `${count(invalidRows)} skipped${rejects ? `, listed in ${rejects}` : ""}`],
    ["chunks", count(chunks) + (unfinished.length > 0 ? `, ${count(unfinished.length)} to publish` : "")],
    ["published", published && plural(published, "event")],
    ["manifest", report.manifest],
  ];
  return [
    `${campaign}, ${period}: ${state}`,
    ...table(rows.flatMap(([label, value]) => (value ? [[label, value] as const] : []))),
    ...adviceOn(report),
    ...(report.overBudget > 0 ? [describeOverBudget(campaign, report.overBudget)] : []),
  ];
}

function adviceOn({ campaign, state, export: exported }: FanoutReport): string[] {
  if (state === "cancelled")
    return [`To go on: ichido replay ${campaign} --cancelled, then run the fan-out again.`];
  return exported ? [] : ["This fan-out was finished already. To read the audience again, add --requery."];
}

export function describeShortfall({ shortfall }: FanoutReport): string[] {
  if (!shortfall?.missing) return [];
  return [
    `${plural(shortfall.missing, "member has", "members have")} not reached the ledger, such as:`,
    ...shortfall.examples.map(
      ({ memberId, reason }) => `  ${memberId}: ${reason ?? "no worker has taken it"}`,
    ),
    "See that workers consume the fan-out's subscriptions, then run the fan-out again to publish these members.",
  ];
}
