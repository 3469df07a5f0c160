import { offersOf } from "../../domain/campaigns/variants.ts";
import { ADDRESS_FIELDS, parseMembers } from "../../domain/members/member.ts";
import type { Plan } from "../../pipeline/admit/admit-run.ts";
import { launchRetrier } from "../../pipeline/context.ts";
import { pagesOf } from "../../pipeline/stage/staging.ts";
import { placeAmong, repeatedFingerprints } from "../../support/repeated.ts";
import type { Context } from "../context.ts";

export interface SharedAddresses {
  addresses: number;
  /** The members who have one of them. */
  members: number;
  /** The most members at one address. */
  most: number;
}

/** Counts among the kinds of address that the campaign may use. It holds fingerprints, and never the addresses. */
export async function countSharedAddresses(
  context: Context,
  { snapshot, staged }: Plan,
  signal: AbortSignal | undefined,
): Promise<SharedAddresses> {
  const steps = offersOf(snapshot).flatMap(({ messages }) => messages.flatMap((message) => message.steps));
  // A webhook that needs no address may still pass any of them on.
  const fields = ADDRESS_FIELDS.filter(
    (field) =>
      (staged.columns?.includes(field) ?? true) && steps.some(({ address }) => (address ?? field) === field),
  );

  /** For each page, each member's addresses. */
  async function* pages(): AsyncGenerator<string[][]> {
    for await (const { members } of pagesOf(
      context.ledger.audiences,
      staged,
      launchRetrier(context, signal),
    )) {
      signal?.throwIfAborted();
      yield parseMembers(members).map((member) =>
        fields.flatMap((field) => (member[field] ? `${field} ${member[field].toLowerCase()}` : [])),
      );
    }
  }
  async function* allAddresses(): AsyncGenerator<string[]> {
    for await (const page of pages()) yield page.flat();
  }

  const shared = { addresses: 0, members: 0, most: 0 };
  const counted = new Uint8Array(staged.members);
  for await (const repeated of repeatedFingerprints(allAddresses, staged.members * fields.length)) {
    if (repeated.length === 0) continue;
    shared.addresses += repeated.length;
    const sizes = new Uint32Array(repeated.length);
    let position = 0;
    for await (const page of pages()) {
      for (const addresses of page) {
        for (const address of addresses) {
          const place = placeAmong(repeated, address);
          if (place < 0) continue;
          sizes[place] = (sizes[place] as number) + 1;
          shared.most = Math.max(shared.most, sizes[place]);
          if (!counted[position]) shared.members++;
          counted[position] = 1;
        }
        position++;
      }
    }
  }
  return shared;
}
