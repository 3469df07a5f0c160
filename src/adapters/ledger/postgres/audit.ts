import type { AuditStore } from "../../../pipeline/ledger/audit-store.ts";
import type { Database } from "../../postgres/database.ts";
import { onlyRow } from "./rows.ts";

export function postgresAudit(database: Database): AuditStore {
  return {
    async add({ at, actor, action, details, outcome }) {
      const rows = await database.query<{ id: string }>(
        `insert into ichido.audit (at, actor, action, details, outcome)
         values (ichido.to_time($1), $2, $3, $4, $5) returning id`,
        [at, actor, action, JSON.stringify(details), outcome],
      );
      return onlyRow(rows).id;
    },

    async conclude(id, outcome, details) {
      const values = [id, outcome, JSON.stringify(details)];
      await database.read("update ichido.audit set outcome = $2, details = $3 where id = $1", values);
    },

    page: (most, before) =>
      database.read(
        `select id, ichido.to_ms(at) as at, actor, action, details, outcome
         from ichido.audit where $2::bigint is null or id < $2 order by id desc limit $1`,
        [most, before],
      ),
  };
}
