/** The most marketing campaigns that may reach one member within a time. */
export interface FrequencyCap {
  campaigns: number;
  /** In milliseconds. */
  per: number;
}

/** How many of a member's latest contacts the ledger keeps, and so the highest cap. */
export const CONTACTS_KEPT = 32;

/** `contacts` are the times at which campaigns reached the member, newest first. */
export function isCapped(contacts: readonly number[], cap: FrequencyCap, now: number): boolean {
  return (contacts[cap.campaigns - 1] ?? Number.NEGATIVE_INFINITY) > now - cap.per;
}
