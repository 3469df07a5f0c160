import { Renderer } from "../campaigns/renderer.ts";
import type { Snapshot } from "../campaigns/snapshot.ts";
import { Timetable } from "../campaigns/timetable.ts";
import type { ChannelType } from "../channels/channel.ts";
import type { Rules } from "./screening.ts";

/** A snapshot, ready to screen and render with. */
export interface CompiledSnapshot extends Rules {
  renderer: Renderer;
}

export function compileSnapshot(
  snapshot: Snapshot,
  types: readonly ChannelType[],
  timing = snapshot.timing ?? {},
): CompiledSnapshot {
  const { transactional, timezone } = snapshot;
  return {
    renderer: new Renderer(snapshot, types),
    transactional,
    timetable: new Timetable(timing, timezone),
  };
}
