import {
  type AdmissionFacts,
  type Applicants,
  applicantsOf,
  type NewGrant,
} from "../../domain/admission/admission.ts";
import type { PipelineContext } from "../context.ts";
import { eraseMembers } from "../erase/erase-members.ts";
import type { AdmissionBatch } from "../ledger/grant-store.ts";
import { withErasures } from "./erasure-guard.ts";

/**
 * Records grants that were made elsewhere, and says which are new. `check` may throw to refuse them all. An erased
 * member's grant is recorded with only their id, so that they get no second coupon if the erasure is lifted.
 */
export function admitImported(
  context: PipelineContext,
  batch: Omit<AdmissionBatch, "applicants">,
  given: readonly NewGrant[],
  check: (facts: AdmissionFacts, applicants: Applicants) => void,
): Promise<boolean[]> {
  const whole = applicantsOf(given);
  return withErasures(context.ledger, whole, async (erased, confirm) => {
    const grants = given.map((grant, position) =>
      erased.has(position) ? { ...grant, member: { member_id: grant.member.member_id } } : grant,
    );
    const applicants = erased.size > 0 ? applicantsOf(grants) : whole;
    const written = await context.ledger.grants.admit({ ...batch, applicants }, (facts) => {
      confirm(facts);
      check(facts, applicants);
      return grants.map((grant, position) => (facts.alreadyAdmitted.has(position) ? null : grant));
    });
    const theirs = given.filter((_, position) => erased.has(position) && written[position]);
    if (theirs.length > 0)
      await eraseMembers(
        context,
        theirs.map(({ member }) => member),
      );
    return written;
  });
}
