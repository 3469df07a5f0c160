import type { AddressField } from "../members/member.ts";
import { type ChannelRecord, hasAnyName } from "../names/names.ts";
import { resolveChannels } from "../names/resolve.ts";
import { channelNamed, type ProjectSettings } from "./settings.ts";

/** Today's other channels that may be this one under a new name. An opt-out from it holds for them too. */
export function possibleRenames(
  config: ProjectSettings,
  known: readonly ChannelRecord[],
  { channel, field }: { channel: string; field: AddressField | null },
): string[] {
  const { declared, absent } = resolveChannels(config.channels, known);
  const recorded = [...declared, ...absent].find((record) => hasAnyName(record, [channel]));
  const refused = recorded ?? { names: [channel], latest: channel, beside: [] };
  const separate = (one: ChannelRecord, other: ChannelRecord): boolean =>
    hasAnyName(other, [...one.beside, ...(config.channels[one.latest]?.separateFrom ?? [])]);

  return declared
    .filter((other) => {
      if (other.latest === channel || separate(other, refused) || separate(refused, other)) return false;
      const { address } = channelNamed(config, other.latest).type;
      // A webhook has no address field, so it may have replaced any channel, or been replaced by any. That is
      // not assumed of a channel that version 0.1.0 dropped, which may have been in use beside today's.
      return address === field || (recorded !== undefined && (address === null || field === null));
    })
    .map(({ latest }) => latest);
}
