import type { ScheduleState } from "../../../domain/schedules/state.ts";
import type { ScheduleStore } from "../../../pipeline/ledger/schedule-store.ts";
import type { Connection } from "./connection.ts";
import { hashedId } from "./ids.ts";
import { Table } from "./table.ts";

export function firestoreSchedules(connection: Connection): ScheduleStore {
  const schedules = new Table<{ campaign: string; state: ScheduleState }>(connection.firestore, "schedules");
  return {
    all: async () =>
      new Map((await connection.find(schedules)).map(({ value }) => [value.campaign, value.state])),

    async update(campaign, decide) {
      const { state } = await connection.update(schedules, hashedId(campaign), (before) => ({
        campaign,
        state: decide(before?.state ?? null),
      }));
      return state;
    },
  };
}
