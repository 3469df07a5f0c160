import type { LookAlikes } from "../../domain/admission/admission.ts";
import type { Member } from "../../domain/members/member.ts";
import type { Spelling } from "../../domain/members/spellings.ts";
import type { Evidence, Pair } from "../../domain/members/two-people.ts";
import type { AdmissionBatch } from "./grant-store.ts";

/** Finds members by something other than their exact id. */
export interface MemberStore extends Evidence {
  /** The notes under these headings, for the ids of all grants or of all opt-outs. */
  spellings(source: "grants" | "opt_outs", headings: readonly string[]): Promise<Spelling[]>;
  /** The look-alikes that `admit` would be told of now. */
  lookAlikes(batch: Pick<AdmissionBatch, "campaign" | "cohort" | "applicants">): Promise<LookAlikes>;
  /** Records that one file held both ids of each pair. The order within a pair does not matter. */
  addPairs(pairs: readonly Pair[]): Promise<void>;
  /** Every stored version of the members at these addresses, in any letter case. It may read every grant. */
  atAddresses(addresses: readonly string[]): Promise<Member[]>;
}
