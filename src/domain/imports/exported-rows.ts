import { DELIVERY_STATES, type DeliveryState } from "../deliveries/delivery.ts";
import type { Audience, AudienceRow, GoodRow } from "../members/audience.ts";
import type { Json, Member } from "../members/member.ts";

/** A message that was not recorded as sent. */
export type UnsentMessage = {
  /** Its position among the campaign's messages, if the export tells. */
  position: number | null;
  state: DeliveryState;
  reason: string | null;
  mayHaveGone: boolean;
};

/** What the rows of one grant said about its messages. */
export type Exported = {
  /** False for an export of version 0.1.0, which lacks `min_spend`, `message` and the columns after them. */
  complete: boolean;
  unsent: UnsentMessage[];
};

/** Field names are read in lower case, so no file can have this one. */
const EXPORTED = "Exported";
const DELIVERY_COLUMNS = new Set(
  "channel state reason attempts detail provider_id updated_at message in_doubt".split(" "),
);
/** `export` writes this apostrophe so that a spreadsheet does not run the text as a formula. */
const FORMULA_GUARD = /^'(?=[=+\-@＝＋－＠])/;

export const exportedOf = (row: Member): Exported | undefined => row[EXPORTED] as Exported | undefined;

/** The member's own fields. An export has none but the id. */
export const memberOf = (row: Member): Member => (exportedOf(row) ? { member_id: row.member_id } : row);

/** `export` writes a row for each message. This joins the rows of a grant into one, and passes other rows on. */
export function joinExportedRows(file: Audience, messageCount: number): Audience {
  return {
    name: file.name,
    get columns() {
      return file.columns;
    },
    async *batches() {
      let open: { line: number; grant: Member; key: string; rows: Member[] } | undefined;
      const close = (): GoodRow[] => {
        if (!open) return [];
        const { line, grant, rows } = open;
        open = undefined;
        return [{ line, member: { ...grant, [EXPORTED]: summaryOf(rows, messageCount) } }];
      };
      for await (const batch of file.batches()) {
        yield batch.flatMap((row): AudienceRow[] => {
          if (!("member" in row) || !isExported(row.member)) return [...close(), row];
          const grant = grantColumns(row.member);
          const key = JSON.stringify(grant);
          const closed = open?.key === key ? [] : close();
          open ??= { line: row.line, grant, key, rows: [] };
          open.rows.push(row.member);
          return closed;
        });
      }
      yield close();
    },
  };
}

const isExported = ({ channel, state, admitted_at }: Member): boolean =>
  channel !== undefined && admitted_at !== undefined && DELIVERY_STATES.includes(state as DeliveryState);

function grantColumns(row: Member): Member {
  const isJson = typeof row.attempts === "number";
  const unguarded = (value: Json | undefined): Json | undefined =>
    typeof value === "string" && !isJson ? value.replace(FORMULA_GUARD, "") : value;
  const columns = Object.entries(row).filter(([name]) => !DELIVERY_COLUMNS.has(name));
  return Object.fromEntries(columns.map(([name, value]) => [name, unguarded(value)])) as Member;
}

function summaryOf(rows: readonly Member[], messageCount: number): Exported {
  const unsent = rows.flatMap((row, at): UnsentMessage[] => {
    const state = row.state as DeliveryState;
    if (state === "sent") return [];
    const implied = rows.length === messageCount ? at : null;
    const position = row.message === undefined ? implied : Number(row.message) - 1;
    const reason = row.reason === undefined ? null : String(row.reason);
    return [{ position, state, reason, mayHaveGone: mayHaveGone(row) }];
  });
  return { complete: rows.some(({ message }) => message !== undefined), unsent };
}

function mayHaveGone({ state, reason, attempts, in_doubt }: Member): boolean {
  if (state === "sending" || state === "unknown" || reason === "resolved") return true;
  if (in_doubt !== undefined) return !/^(false|0)$/i.test(String(in_doubt));
  return state === "pending" && (Number(attempts) > 0 || reason === "no_answer" || reason === "worker_lost");
}
