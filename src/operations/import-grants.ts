import type { Audience } from "../audiences/audience.ts";
import { openAudienceFile } from "../audiences/file.ts";
import { type Member, parseMembers } from "../audiences/member.ts";
import { dateFieldsWith } from "../audiences/options.ts";
import { pagesOf, type StagedAudience, stage } from "../audiences/staging.ts";
import { applicantsOf, checkCurrency, type NewGrant, skipped } from "../campaigns/admission.ts";
import { periodOf } from "../campaigns/period.ts";
import { freeze } from "../config/freeze.ts";
import type { Coupon } from "../coupons/coupon.ts";
import { importedCouponReader } from "../coupons/imported.ts";
import { groupBy } from "../support/collections.ts";
import type { Result } from "../support/result.ts";
import { checkIdentity, register, requirePeriod } from "./campaign.ts";
import { type Context, launchPatience } from "./context.ts";
import { foreignCodeChecks } from "./foreign-codes.ts";
import { type BadRowsOption, discard, refuseBadRows, reportBadRows } from "./stage-audience.ts";

export interface ImportRequest extends BadRowsOption {
  /** The path of a file, or rows of your own. */
  file: string | Audience;
  encoding?: string | undefined;
  skipInvalid?: boolean | undefined;
}

export interface ImportGrantsRequest extends ImportRequest {
  campaign: string;
  /** For rows that have no `period` of their own. */
  period?: string | undefined;
}

export interface ImportReport {
  imported: number;
  /** Rows that the ledger had already, and that changed nothing. */
  alreadyKnown: number;
  invalidRows: number;
}

export function openImport({ config }: Context, { file, encoding }: ImportRequest): Audience {
  if (typeof file !== "string") return file;
  const { audiences, timezone } = config;
  const dateFields = dateFieldsWith(audiences, "expires_at");
  return openAudienceFile(file, {
    ...audiences,
    encoding: encoding ?? audiences.encoding,
    dateFields,
    timezone,
  });
}

export async function guardImport(
  context: Context,
  staged: StagedAudience,
  request: ImportRequest,
): Promise<void> {
  await reportBadRows(context, staged, request);
  await refuseBadRows(
    context,
    staged,
    request,
    "nothing was imported. Mend the file, or use --skip-invalid.",
  );
}

/** Records grants that an earlier system made, so that those members get no second one. It sends nothing. */
export async function importGrants(context: Context, request: ImportGrantsRequest): Promise<ImportReport> {
  const { config, ledger, clock } = context;
  const { campaign } = request;
  const snapshot = freeze(config, campaign);
  await checkIdentity(context, snapshot);
  if (request.period !== undefined) requirePeriod(config, campaign, snapshot.grain, request.period);
  const couponOf = importedCouponReader(snapshot.coupon, clock.now(), config.timezone);
  let last: { label: string; period: Result<string> } | undefined;
  const periodResult = (row: Member): Result<string> => {
    const label = String(row.period ?? request.period ?? "");
    if (last?.label !== label) last = { label, period: periodOf(snapshot.grain, label, config.timezone) };
    return last.period;
  };
  const periodOfRow = (row: Member): string => valueOr(periodResult(row), "");

  const patiently = launchPatience(context, undefined);
  const staged = await stage(openImport(context, request), {
    store: ledger.audiences,
    logger: context.logger,
    patiently,
    vet: (row) => problemOf(periodResult(row)) ?? problemOf(couponOf(row)),
    keyOf: (row) => `${row.member_id} in ${periodOfRow(row)}`,
    ...foreignCodeChecks(context, campaign, "code", periodOfRow),
  });
  try {
    await guardImport(context, staged, request);
    const snapshotId = await register(context, snapshot);
    const deliveries = snapshot.messages.map((message) => skipped(message, "imported"));
    let imported = 0;
    for await (const { members } of pagesOf(ledger.audiences, staged, patiently)) {
      const grants = parseMembers(members).map(
        (member): NewGrant => ({
          member,
          period: periodOfRow(member),
          coupon: valueOr<Coupon | null>(couponOf(member), null),
          deliveries,
        }),
      );
      const cohorts = groupBy(grants, ({ period }) => (snapshot.grain === "event" ? "" : period));
      for (const [cohort, candidates] of cohorts) {
        const batch = {
          campaign,
          cohort,
          snapshotId,
          applicants: applicantsOf(candidates),
          urgent: false,
          now: clock.now(),
        };
        const written = await patiently(() =>
          ledger.grants.admit(batch, (facts) => {
            checkCurrency(snapshot, facts);
            return candidates.map((grant, position) => (facts.alreadyAdmitted.has(position) ? null : grant));
          }),
        );
        imported += written.filter(Boolean).length;
      }
    }
    return { imported, alreadyKnown: staged.members - imported, invalidRows: staged.invalidRows };
  } finally {
    await discard(context, staged);
  }
}

const problemOf = (result: Result<unknown>): string | null => (result.ok ? null : result.problem);
const valueOr = <Value>(result: Result<Value>, otherwise: Value): Value =>
  result.ok ? result.value : otherwise;
