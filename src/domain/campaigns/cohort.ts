import type { Grain } from "./period.ts";

/*
 * A cohort is a group of grants that are counted together. It is named by its period, except that
 * under `once: event` single events share one, since each of them has a period of its own.
 */

export const EVENTS_COHORT = "";

/** The cohort of a grant that does not belong to a run. */
export const cohortOutsideRuns = (grain: Grain, period: string): string =>
  grain === "event" ? EVENTS_COHORT : period;

/** The cohorts that may hold grants of this period. Undefined stands for all, in both. */
export const cohortsWith = (period: string | undefined): string[] | undefined =>
  period === undefined ? undefined : [period, EVENTS_COHORT];

/** The cohorts that spend one budget, or undefined for all. Under `once: event` it spans every period. */
export const budgetCohorts = (grain: Grain | undefined, cohort: string): string[] | undefined =>
  grain === "event" ? undefined : [cohort];
