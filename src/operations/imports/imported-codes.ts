import type { Snapshot } from "../../domain/campaigns/snapshot.ts";
import { codeKey } from "../../domain/coupons/code.ts";
import type { Coupon } from "../../domain/coupons/coupon.ts";
import { replacedCodesIn } from "../../domain/imports/imported-history.ts";
import type { Member } from "../../domain/members/member.ts";
import { foreignCodeChecks } from "../../pipeline/stage/foreign-codes.ts";
import type { Staging } from "../../pipeline/stage/staging.ts";
import type { Context } from "../context.ts";

type Checks = Pick<Staging, "codeOf" | "checkBatch">;

const keyOf = (row: Member): string => codeKey(String(row.code ?? ""));
/** Nobody is reminded of a coupon that is used or expired, so a reminder needs no link to one. */
const namesOpenCoupon = (row: Member): boolean =>
  row.code !== undefined && (row.coupon_state ?? "open") === "open";

/** A row's codes, old and new, must be free. A reminder's code must be that of the member's coupon instead. */
export function codeChecks(
  context: Context,
  { campaign, reminds }: Snapshot,
  periodOf: (row: Member) => string,
): Checks {
  if (reminds) return reminderChecks(context, reminds.campaign);
  const { codeOf, checkBatch } = foreignCodeChecks(context, campaign, "code", periodOf);
  const withEachCode = (row: Member): Member[] => [
    row,
    ...replacedCodesIn(row).map((code) => ({ ...row, code })),
  ];
  return {
    codeOf,
    async checkBatch(rows) {
      const check = await checkBatch(rows.flatMap(withEachCode));
      return (row) => withEachCode(row).map(check).find(Boolean) ?? null;
    },
  };
}

function reminderChecks({ ledger }: Context, reminded: string): Checks {
  return {
    async checkBatch(rows) {
      const owners = await ledger.coupons.owners(rows.filter(namesOpenCoupon).map(keyOf));
      return (row) => {
        const owner = owners.get(keyOf(row));
        return !namesOpenCoupon(row) || (owner?.campaign === reminded && owner.memberId === row.member_id)
          ? null
          : `code is not that of the member's coupon; import "${reminded}" first`;
      };
    },
  };
}

/** The coupon that an imported reminder told of, so that the member is not reminded of it again. */
export async function remindedCoupon({ ledger }: Context, row: Member): Promise<Coupon | null> {
  const record = namesOpenCoupon(row) ? await ledger.coupons.find(keyOf(row)) : null;
  return record && { ...record.coupon, ofGrant: record.grantId };
}
