import type { LaunchReport } from "../../../operations/launches/launch.ts";
import { count, plural } from "../print.ts";

export function describeLaunch(report: LaunchReport, seconds: number): string[] {
  const { campaign, period, admitted, alreadyAdmitted, notAdmitted, invalidRows, repeatedRows } = report;
  const parts = [
    `${plural(admitted, "member")} admitted`,
    alreadyAdmitted > 0 && `${count(alreadyAdmitted)} already admitted`,
    report.mended > 0 && `${count(report.mended)} of them mended`,
    notAdmitted > 0 && `${count(notAdmitted)} not admitted, because the run was cancelled`,
    report.erased > 0 && `${count(report.erased)} left out, because they are erased`,
    repeatedRows > 0 && `${plural(repeatedRows, "repeated row")} counted once`,
    invalidRows > 0 && `${plural(invalidRows, "bad row")} skipped`,
  ];
  return [
    `${campaign}, ${period}: ${parts.filter(Boolean).join(", ")}, in ${seconds.toFixed(1)} s`,
    ...describeTermsChanged(report),
  ];
}

export function describeTermsChanged({
  campaign,
  termsChanged,
}: Pick<LaunchReport, "campaign" | "termsChanged">): string[] {
  if (termsChanged === 0) return [];
  return [
    `${plural(termsChanged, "member")} could now be told, but the coupon's terms have changed since it was issued. ` +
      `After the launch, choose: ichido replay ${campaign} --reason <why they were left out> --reprice, or --keep-terms`,
  ];
}
