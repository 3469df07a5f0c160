import type { ScheduleStore } from "../../../pipeline/ledger/schedule-store.ts";
import type { Database } from "../../postgres/database.ts";
import { onlyRow } from "./rows.ts";

interface Row {
  campaign: string;
  state: string;
}

export function postgresSchedule(database: Database): ScheduleStore {
  return {
    async all() {
      const rows = await database.read<Row>("select campaign, state from ichido.schedules");
      return new Map(rows.map(({ campaign, state }) => [campaign, JSON.parse(state)]));
    },

    update: (campaign, decide) =>
      database.transaction(async (sql) => {
        // The update changes nothing: it locks and returns the row that is already there.
        const locked = await sql.query<Row>(
          `insert into ichido.schedules as s values ($1, 'null')
           on conflict (campaign) do update set state = s.state returning state`,
          [campaign],
        );
        const state = decide(JSON.parse(onlyRow(locked).state));
        await sql.query("update ichido.schedules set state = $2 where campaign = $1", [
          campaign,
          JSON.stringify(state),
        ]);
        return state;
      }),
  };
}
