import type { SchedulePlan } from "./plan.ts";
import { type Firing, isOpen, type ScheduleState } from "./state.ts";

/** How long a launch may go without renewing its lease before another process resumes it. */
export const LEASE_MS = 15_000;
const CLOSED_FIRINGS_KEPT = 50;

export type LaunchEnding =
  { kind: "fired" } | { kind: "stopped" } | { kind: "failed"; error: string; retryAt: number };

const isLeased = (firing: Firing, now: number): boolean =>
  firing.state === "launching" && firing.notBefore > now;

function newFiring(dueAt: number, triggered: boolean, giveUpAt: number): Firing {
  const unused = { begunAt: null, token: null, failures: 0, error: null, skippedBecause: null };
  return { dueAt, triggered, state: "waiting", notBefore: 0, giveUpAt, ...unused };
}

/** Adds the firings that have fallen due, and skips those that are no longer wanted. */
export function catchUp(plan: SchedulePlan, state: ScheduleState, now: number): ScheduleState {
  const { times, catchUpMs, endsAt } = plan;
  if (!times) return withFirings(state, skipUnwanted(plan, state.firings, now));
  const from = state.watchedUntil ?? now;
  const missed = times.lastOfEachDay(Math.max(from, now - catchUpMs), Math.min(now, endsAt - 1));
  // One that is too late is still recorded, to show that something was missed.
  const first = times.after(from);
  if (first !== null && first <= now - catchUpMs && first < endsAt) missed.unshift(first);
  const added = missed
    .filter((dueAt) => !state.firings.some((firing) => firing.dueAt === dueAt))
    .map((dueAt) => newFiring(dueAt, false, dueAt + catchUpMs));
  const watched = { ...state, watchedUntil: Math.max(from, now) };
  return withFirings(watched, skipUnwanted(plan, [...state.firings, ...added], now));
}

function skipUnwanted(plan: SchedulePlan, firings: readonly Firing[], now: number): Firing[] {
  function reasonToSkip(firing: Firing): Firing["skippedBecause"] {
    if (!isOpen(firing) || isLeased(firing, now)) return null;
    if (now >= plan.endsAt) return "ended";
    if (now >= firing.giveUpAt) return "too_late";
    // An interrupted launch must be finished. Otherwise only some members would get the campaign.
    if (firing.state === "launching") return null;
    const key = plan.keyOf(firing.dueAt);
    const replaces = (other: Firing): boolean =>
      other.dueAt > firing.dueAt && other.dueAt <= now && plan.keyOf(other.dueAt) === key;
    return firings.some(replaces) ? "superseded" : null;
  }
  return firings.map((firing) => {
    const skippedBecause = reasonToSkip(firing);
    return skippedBecause ? { ...firing, state: "skipped", token: null, skippedBecause } : firing;
  });
}

/** The oldest firing that may be launched now. A campaign launches one at a time. */
export function nextToLaunch(
  plan: SchedulePlan,
  { firings }: ScheduleState,
  now: number,
): Firing | undefined {
  if (firings.some((firing) => isLeased(firing, now))) return undefined;
  // Taking a schedule out of the config also stops its retries.
  return firings.find(
    (firing) => isOpen(firing) && firing.notBefore <= now && (firing.triggered || plan.times),
  );
}

/** Takes the lease on a firing, or extends it. */
export function lease(state: ScheduleState, firing: Firing, token: string, now: number): ScheduleState {
  const begunAt = firing.begunAt ?? now;
  return replace(state, { ...firing, state: "launching", begunAt, token, notBefore: now + LEASE_MS });
}

/** Leases the firing that a trigger asks for, unless it is done or in progress. A trigger ignores the retry delay. */
export function leaseTriggered(
  plan: SchedulePlan,
  state: ScheduleState,
  dueAt: number,
  token: string,
  now: number,
): ScheduleState {
  const known = state.firings.find((firing) => firing.dueAt === dueAt);
  if (known && (known.state === "fired" || isLeased(known, now))) return state;
  const { begunAt = null, failures = 0, error = null } = known ?? {};
  const firing = { ...newFiring(dueAt, true, now + plan.catchUpMs), begunAt, failures, error };
  if (now >= plan.endsAt) return replace(state, { ...firing, state: "skipped", skippedBecause: "ended" });
  return lease(state, firing, token, now);
}

export const leasedTo = ({ firings }: ScheduleState, token: string): Firing | undefined =>
  firings.find((firing) => firing.token === token);

/** Changes nothing if the lease has passed to someone else. */
export function finish(state: ScheduleState, token: string, ending: LaunchEnding): ScheduleState {
  const held = leasedTo(state, token);
  if (!held) return state;
  const firing = { ...held, token: null, notBefore: 0 };
  if (ending.kind === "stopped") return replace(state, firing);
  if (ending.kind === "fired") return replace(state, { ...firing, state: "fired", error: null });
  const { error, retryAt } = ending;
  return replace(state, {
    ...firing,
    state: "waiting",
    notBefore: retryAt,
    failures: held.failures + 1,
    error,
  });
}

function replace(state: ScheduleState, firing: Firing): ScheduleState {
  return withFirings(state, [...state.firings.filter(({ dueAt }) => dueAt !== firing.dueAt), firing]);
}

function withFirings(state: ScheduleState, all: readonly Firing[]): ScheduleState {
  const sorted = all.toSorted((a, b) => a.dueAt - b.dueAt);
  const forgotten = new Set(sorted.filter((firing) => !isOpen(firing)).slice(0, -CLOSED_FIRINGS_KEPT));
  return { ...state, firings: sorted.filter((firing) => !forgotten.has(firing)) };
}
