import { type ErasureState, findErased } from "../../domain/consent/erasure.ts";
import type { Member } from "../../domain/members/member.ts";
import type { Pair } from "../../domain/members/two-people.ts";
import { groupBy } from "../../support/collections.ts";
import type { PipelineContext } from "../context.ts";
import { ERASED } from "../ledger/audience-store.ts";
import { erasedBadRows } from "./erased-rows.ts";

/** A row whose id only looks like erased ones. */
interface Suspect {
  page: number;
  line: number;
  id: string;
  erasedIds: readonly string[];
}

/**
 * Blanks the rows of erased members in a staged audience. The good rows of an import stay, because its opt-outs and
 * grants must still be recorded. Their keys are not their members' ids.
 */
export async function scrubAudience(
  context: PipelineContext,
  id: string,
  state: ErasureState,
): Promise<void> {
  const { ledger } = context;
  const held = new Set<string>();
  const suspects: Suspect[] = [];
  for (let page = 0; ; page++) {
    const contents = await ledger.audiences.contents(id, page);
    if (!contents) break;
    const { memberIds, lines, badRows } = contents;
    const texts = contents.members.split("\n");
    const memberAt = (position: number): Member => ({
      member_id: memberIds[position],
      ...JSON.parse(texts[position] as string),
    });
    const chosen = [...(await erasedBadRows(context, state, badRows)).keys()].map(({ line }) => line);
    for (const [position, erasedIds] of await findErased(ledger, state, memberIds, memberAt)) {
      const { member_id } = memberAt(position);
      const line = lines[position] as number;
      if (member_id !== memberIds[position]) continue;
      if (erasedIds.length === 0) held.add(member_id);
      if (texts[position] === ERASED) continue;
      if (erasedIds.length === 0) chosen.push(line);
      else suspects.push({ page, line, id: member_id, erasedIds });
    }
    if (chosen.length > 0) await ledger.audiences.blank(id, page, chosen);
  }

  // Two ids that one file holds are two people.
  const isAnother = ({ erasedIds }: Suspect): boolean => erasedIds.every((erasedId) => held.has(erasedId));
  const pairs = suspects
    .filter(isAnother)
    .flatMap((each) => each.erasedIds.map((other): Pair => [each.id, other]));
  if (pairs.length > 0) await ledger.members.addPairs(pairs);
  const theirs = suspects.filter((suspect) => !isAnother(suspect));
  for (const [page, rows] of groupBy(theirs, (suspect) => suspect.page))
    await ledger.audiences.blank(
      id,
      page,
      rows.map(({ line }) => line),
    );
}
