import type { StoredGrant } from "./grant-table.ts";
import type { Staging } from "./staging.ts";
import type { Doc, Table } from "./table.ts";
import type { Tables } from "./tables.ts";

/** Removes a member's fields, and the free text from providers and staff that may quote them. Safe to repeat. */
export async function erase(tables: Tables, staging: Staging, memberId: string): Promise<number> {
  const { connection, grants, failures, optOuts, liftedOptOuts } = tables;
  const theirs = <Value extends object>(table: Table<Value>): Promise<Doc<Value>[]> =>
    connection.findAny(table, "memberKey", [memberId]);
  async function scrub<Value extends object>(
    table: Table<Value>,
    docs: Doc<Value>[],
    without: (value: Value) => Value,
  ): Promise<void> {
    for (const { id } of docs) await connection.update(table, id, (value) => value && without(value));
  }

  // Staged audiences are erased first, or a launch could admit the member again from a later page.
  await staging.erase(memberId);
  const found = await theirs(grants);
  await scrub(grants, found, erasedGrant);
  for (const { id } of found) {
    const history = tables.historyOf(id);
    await scrub(history, await connection.find(history), ({ steps }) => ({
      steps: steps.map(withoutDetail),
    }));
  }
  await scrub(failures, await theirs(failures), withoutDetail);
  for (const table of [optOuts, liftedOptOuts]) {
    await scrub(table, await theirs(table), (stored) => ({
      ...stored,
      optOut: { ...stored.optOut, reason: null },
    }));
  }
  return found.filter(({ value }) => !value.erased).length;
}

const withoutDetail = <Value extends { detail: string | null }>(value: Value): Value => ({
  ...value,
  detail: null,
});

function erasedGrant(grant: StoredGrant): StoredGrant {
  return {
    ...grant,
    member: { member_id: grant.member.member_id },
    erased: true,
    deliveries: grant.deliveries.map(withoutDetail),
    checkout: { ...grant.checkout, events: grant.checkout.events.map((event) => ({ ...event, note: null })) },
  };
}
