import { idsInTexts, withoutIds } from "../../domain/schedules/quoted-ids.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { areErased } from "./erased-rows.ts";

/** Takes erased members out of the bad rows and errors that schedules show. */
export async function scrubSchedules(ledger: Ledger): Promise<void> {
  for (const [campaign, seen] of await ledger.schedules.all()) {
    const ids = idsInTexts(seen);
    const members = ids.map((id) => ({ member_id: id }));
    const verdicts = await areErased(ledger, members);
    const erased = new Set(ids.filter((_, position) => verdicts[position]));
    if (erased.size > 0)
      await ledger.schedules.update(campaign, (state) => withoutIds(state ?? seen, erased));
  }
}
