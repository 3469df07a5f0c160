import type { Resolution } from "../../../domain/deliveries/transitions.ts";
import { replay } from "../../../operations/deliveries/replay.ts";
import { resolve } from "../../../operations/deliveries/resolve.ts";
import { type DeliveryFlags, delivering } from "../delivering.ts";
import { plural } from "../print.ts";
import { inProject, type SelectionOptions, selectionOf } from "../project.ts";

type Flags = DeliveryFlags & SelectionOptions;

export function runReplay(campaign: string, flags: Flags & { cancelled?: boolean }): Promise<number> {
  const request = { ...selectionOf(campaign, flags), cancelled: flags.cancelled };
  return delivering(
    flags,
    (options) => inProject(flags, (context) => replay(context, { ...request, ...options })),
    ({ changed }) => [`${campaign}: ${plural(changed, "delivery", "deliveries")} replayed`],
  );
}

export function runResolve(
  campaign: string,
  flags: Flags & { as: Resolution; all?: boolean },
): Promise<number> {
  const request = { ...selectionOf(campaign, flags), as: flags.as, all: flags.all };
  return delivering(
    flags,
    (options) => inProject(flags, (context) => resolve(context, { ...request, ...options })),
    ({ changed }) => [`${campaign}: ${plural(changed, "delivery", "deliveries")} resolved as ${flags.as}`],
  );
}
