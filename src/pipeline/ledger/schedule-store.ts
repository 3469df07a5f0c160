import type { ScheduleState } from "../../domain/schedules/state.ts";

/** One small JSON document for each campaign that is launched by the clock. */
export interface ScheduleStore {
  /** By campaign. */
  all(): Promise<Map<string, ScheduleState>>;
  /** Replaces a campaign's state atomically, and returns the new one. `decide` gets null the first time. */
  update(campaign: string, decide: (state: ScheduleState | null) => ScheduleState): Promise<ScheduleState>;
}
