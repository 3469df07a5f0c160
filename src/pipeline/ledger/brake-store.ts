export interface Pause {
  campaign: string;
  since: number;
  reason: string | null;
}

export interface BrakeStore {
  pauses(): Promise<Pause[]>;
  /**
   * Stops all claims for a campaign. If it is already paused, that pause stays and false is returned, unless
   * its reason is `replaces`.
   */
  pause(pause: Pause, replaces?: string): Promise<boolean>;
  /** Returns false if it was not paused. With `onlyFor`, a pause that has another reason stays. */
  resume(campaign: string, onlyFor?: string): Promise<boolean>;
  /** Marks runs as cancelled at `at`; null removes the mark. It waits for an admission that is in progress. */
  markRuns(campaign: string, periods: readonly string[] | undefined, at: number | null): Promise<void>;
}
