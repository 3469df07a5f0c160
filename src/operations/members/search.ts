import { VIEWERS } from "../actor.ts";
import type { Context } from "../context.ts";
import { showCoupon } from "../coupons/coupons.ts";
import { operation } from "../operation.ts";
import { type Explanation, explain } from "./explain.ts";

export interface SearchResult {
  /** Set if the text is a coupon code, even one that has been replaced. */
  coupon: { code: string; memberId: string } | null;
  /** The code's owner, then the member with this id. If neither exists, an empty record for the id. */
  members: Explanation[];
}

/** Looks a text up both as a member id and as a coupon code, since a caller may have been told either. */
export const search = operation({
  name: "search",
  roles: VIEWERS,
  audit: false,
  async run(context: Context, { text }: { text: string }): Promise<SearchResult> {
    const [member, holder] = await Promise.all([
      explain.run(context, { memberId: text }),
      holderOf(context, text),
    ]);
    if (!holder) return { coupon: null, members: [member] };

    const { code, owner } = holder;
    const known = member.grants.length > 0 || member.optOuts.length > 0;
    const alsoMember = known && member.memberId !== owner.memberId;
    return { coupon: { code, memberId: owner.memberId }, members: alsoMember ? [owner, member] : [owner] };
  },
});

async function holderOf(
  context: Context,
  code: string,
): Promise<{ code: string; owner: Explanation } | null> {
  const found = await showCoupon.run(context, { code });
  if (!found.ok) return null;
  return { code: found.coupon.code, owner: await explain.run(context, { memberId: found.coupon.member_id }) };
}
