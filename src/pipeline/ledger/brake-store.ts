export interface Pause {
  campaign: string;
  since: number;
  reason: string | null;
}

export interface BrakeStore {
  pauses(): Promise<Pause[]>;
  /** Nothing of a paused campaign is claimed. A pause that is there stays, and false is returned, unless its reason is `replaces`. */
  pause(pause: Pause, replaces?: string): Promise<boolean>;
  /** Returns false if it was not paused. With `onlyFor`, a pause that has another reason stays. */
  resume(campaign: string, onlyFor?: string): Promise<boolean>;
  /** Marks runs as cancelled at `at`, or with null as no longer so. It waits for an admission that is under way. */
  markRuns(campaign: string, periods: readonly string[] | undefined, at: number | null): Promise<void>;
}
