import { accountOf } from "../channels/receiver.ts";
import type { AddressField } from "../members/member.ts";
import { type ChannelRecord, hasAnyName } from "../names/names.ts";
import { type Resolution, resolveChannels } from "../names/resolve.ts";
import { channelNamed, type ProjectSettings } from "./settings.ts";

/**
 * Today's channels, matched with those that the ledger knows. A webhook is also known by its receiver, so a rename
 * is noticed even if the old name stays in the config, as when two channels swap names.
 */
export function channelRecords(
  config: ProjectSettings,
  known: readonly ChannelRecord[],
): Resolution<ChannelRecord> {
  const resolution = resolveChannels(config.channels, known);
  const channels = resolution.declared.map((record) => {
    const { type, settings } = channelNamed(config, record.latest);
    const account = type.address === null && type.account ? accountOf(type, settings) : undefined;
    const earlier = known.filter((each) => hasAnyName(each, record.names));
    return {
      record,
      account,
      earlier,
      had: (other: string) => earlier.some((each) => each.account === other),
    };
  });
  const declared = channels.map(({ record, account, earlier, had }) => {
    if (account === undefined) return record;
    const left = had(account)
      ? []
      : channels.filter((other) => other.had(account) && other.account !== account);
    const tookOver = [
      ...earlier.flatMap((each) => each.tookOver ?? []),
      ...left.map((other) => other.record.latest),
    ];
    return { ...record, account, tookOver: [...new Set(tookOver)] };
  });
  return { ...resolution, declared };
}

/** Today's other channels that may be this one under a new name. An opt-out from it holds for them too. */
export function possibleRenames(
  config: ProjectSettings,
  known: readonly ChannelRecord[],
  { channel, field }: { channel: string; field: AddressField | null },
): string[] {
  const { declared, absent } = channelRecords(config, known);
  const recorded = [...declared, ...absent].find((record) => hasAnyName(record, [channel]));
  const refused = recorded ?? { names: [channel], latest: channel, beside: [] };
  const saysSeparate = (one: ChannelRecord, other: ChannelRecord): boolean =>
    hasAnyName(other, config.channels[one.latest]?.separateFrom ?? []);

  return declared
    .filter((other) => {
      if (other.latest === channel || saysSeparate(other, refused) || saysSeparate(refused, other))
        return false;
      if (hasAnyName(refused, other.tookOver ?? [])) return true;
      if (hasAnyName(refused, other.beside) || hasAnyName(other, refused.beside)) return false;
      const { address } = channelNamed(config, other.latest).type;
      // A webhook has no address field, so it may have replaced any channel, or been replaced by any. That is
      // not assumed of a channel that version 0.1.0 dropped, which may have been in use beside today's.
      return address === field || (recorded !== undefined && (address === null || field === null));
    })
    .map(({ latest }) => latest);
}
