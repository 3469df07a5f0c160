import type { BadRowsOfDay } from "./bad-rows.ts";

/** One launch that a schedule or a trigger has called for. */
export type Firing = Progress & Coverage;

interface Progress {
  dueAt: number;
  /** True if a request caused it, and false if the campaign's cron did. */
  triggered: boolean;
  /** The state stays `launching` if its process dies. Another process resumes it after `notBefore`. */
  state: "waiting" | "launching" | "fired" | "skipped";
  /** When a waiting firing may be tried, a lease runs out, or a fired one's bad rows are read again. */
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

/** The days that a firing stands for, such as 2026-10-05, and what became of them. */
export interface Coverage {
  /** The due time as it was written in the project's zone. Its day stays the same if the zone changes. */
  label: string;
  /** The days between the previous firing and this one, oldest first. A month is given by its first day. */
  covers: string[];
  /** The previous firing's label, if there are such days. */
  previous: string | null;
  /** The days of a gap that was too long to cover. They are only named. */
  uncovered: string[];
  /** Those of `covers` and its own day that are still to be launched. */
  unsent: string[];
  badRows: BadRowsOfDay[];
  /** True once a fan-out job has been started. The job then launches the days, and records them. */
  handedOver: boolean;
  /** When it last lost a day. */
  lostAt: number | null;
}

/**
 * Version 0.1.0 may read and write this during an upgrade. Its firings have no `Coverage`, and it drops
 * `owedAfter`. `readSchedule` fills in both.
 */
export interface ScheduleState {
  /** Every due time up to here has been seen. Null while the campaign has no schedule. */
  watchedUntil: number | null;
  /** No firing covers the day of this time, or an earlier day. Null until the schedule starts, or starts again. */
  owedAfter?: number | null;
  /** Oldest first: all open ones, and the most recent others. */
  firings: (Progress & Partial<Coverage>)[];
}

export interface Schedule extends Required<ScheduleState> {
  firings: Firing[];
}

export const NEVER_FIRED: Schedule = { watchedUntil: null, owedAfter: null, firings: [] };

export const isOpen = ({ state }: Progress): boolean => state === "waiting" || state === "launching";
