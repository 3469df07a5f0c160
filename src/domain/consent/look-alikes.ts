import type { Member } from "../members/member.ts";
import { possibleLookAlikes, type Spelling } from "../members/spellings.ts";
import { type Evidence, twoPeopleTest } from "../members/two-people.ts";
import { memberSubject, type OptOut } from "./opt-out.ts";

interface Stores {
  members: Evidence & { spellings(source: "opt_outs", headings: readonly string[]): Promise<Spelling[]> };
  consent: { find(subjects: readonly string[]): Promise<OptOut[]> };
}

/** For each of these ids that has any: the ids like it that have an opt-out in force. */
export async function optedOutLookAlikes(
  { members, consent }: Stores,
  ids: readonly string[],
): Promise<Map<string, string[]>> {
  const possible = await possibleLookAlikes((headings) => members.spellings("opt_outs", headings), ids);
  const guesses = [...possible.values()].flat();
  if (guesses.length === 0) return new Map();
  const optedOut = new Set((await consent.find(guesses.map(memberSubject))).map(({ memberId }) => memberId));
  return narrowed(possible, (_, other) => optedOut.has(other));
}

/** By member id: the other spellings under which the member may have opted out. Their opt-outs hold for the member. */
export async function optedOutAliases(
  stores: Stores,
  members: readonly Member[],
): Promise<Map<string, string[]>> {
  const lookAlikes = await optedOutLookAlikes(
    stores,
    members.map((member) => member.member_id),
  );
  if (lookAlikes.size === 0) return lookAlikes;
  const areTwoPeople = await twoPeopleTest(stores.members, [...lookAlikes].flat(2));
  const byId = new Map(members.map((member) => [member.member_id, member]));
  return narrowed(lookAlikes, (id, other) => !areTwoPeople(byId.get(id) as Member, other));
}

function narrowed(
  lists: ReadonlyMap<string, string[]>,
  keep: (id: string, other: string) => boolean,
): Map<string, string[]> {
  const kept = [...lists].map(([id, others]): [string, string[]] => [
    id,
    others.filter((other) => keep(id, other)),
  ]);
  return new Map(kept.filter(([, others]) => others.length > 0));
}
