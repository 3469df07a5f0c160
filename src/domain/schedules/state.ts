/** One launch that a schedule or a trigger has called for. */
export interface Firing {
  dueAt: number;
  /** True if a request caused it, and false if the campaign's cron did. */
  triggered: boolean;
  /** The state stays `launching` if its process dies. Another process resumes it after `notBefore`. */
  state: "waiting" | "launching" | "fired" | "skipped";
  /** When a waiting firing may be tried, or when a launch's lease runs out. */
  notBefore: number;
  /** When it was first leased. */
  begunAt: number | null;
  /** When it is given up, if it has not been fired. */
  giveUpAt: number;
  /** Names the holder of the lease. */
  token: string | null;
  failures: number;
  /** What its last try failed with, unless a later one succeeded. */
  error: string | null;
  skippedBecause: "ended" | "too_late" | "superseded" | "restored" | null;
}

export interface ScheduleState {
  /** Every due time up to here has been seen. Null while the campaign has no schedule. */
  watchedUntil: number | null;
  /** Oldest first: all open ones, and the most recent others. */
  firings: Firing[];
}

export const NEVER_FIRED: ScheduleState = { watchedUntil: null, firings: [] };

export const isOpen = ({ state }: Firing): boolean => state === "waiting" || state === "launching";
