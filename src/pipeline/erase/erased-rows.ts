import { type ErasureState, findErased } from "../../domain/consent/erasure.ts";
import type { BadRow } from "../../domain/members/audience.ts";
import { guessesAt, ownerOf } from "../../domain/members/bad-row-owner.ts";
import { fieldNamer } from "../../domain/members/field-names.ts";
import type { Member } from "../../domain/members/member.ts";
import type { PipelineContext } from "../context.ts";
import type { Ledger } from "../ledger/ledger.ts";

export async function areErased(ledger: Ledger, members: readonly Member[]): Promise<boolean[]> {
  const ids = members.map((member) => member.member_id);
  const erased = await findErased(ledger, await ledger.erasures.state(), ids, (at) => members[at] as Member);
  return members.map((_, position) => erased.has(position));
}

/** The bad rows that are, or may be, an erased member's. Each has the member's id if that is certain. */
export async function erasedBadRows(
  { ledger, config }: PipelineContext,
  state: ErasureState,
  rows: readonly BadRow[],
): Promise<Map<BadRow, string | null>> {
  const nameOf = fieldNamer(config.audiences.columns);
  const candidates = rows.flatMap((row) => {
    const owner = ownerOf(row, nameOf);
    if (owner) return [{ row, member: owner, guessed: false }];
    return guessesAt(row).map((guess) => ({ row, member: { member_id: guess }, guessed: true }));
  });
  const ids = candidates.map(({ member }) => member.member_id);
  const erased = await findErased(ledger, state, ids, (at) => candidates[at]?.member as Member);
  const found = new Map<BadRow, string | null>();
  candidates.forEach(({ row, member, guessed }, position) => {
    const certain = erased.get(position)?.length === 0;
    if (certain || (erased.has(position) && !guessed))
      found.set(row, certain && !guessed ? member.member_id : null);
  });
  return found;
}
