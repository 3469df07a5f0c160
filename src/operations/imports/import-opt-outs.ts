import type { OptOut } from "../../domain/consent/opt-out.ts";
import type { Member } from "../../domain/members/member.ts";
import { channelProblem, optOutOf, recordOptOuts } from "../consent/consent.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";
import type { ImportReport, ImportRequest } from "./import-file.ts";
import { importFile } from "./import-file.ts";

/** Each row needs `member_id`, and may have `channel`, `reason` and addresses. */
export const importOptOuts = operation({
  name: "importOptOuts",
  audit: { result: (report) => ({ ...report }) },
  async run(context: Context, request: ImportRequest): Promise<ImportReport> {
    const text = (value: unknown): string | undefined => (value === undefined ? undefined : String(value));
    const optOutIn = (row: Member): OptOut =>
      optOutOf(context, {
        memberId: row.member_id,
        channel: text(row.channel),
        reason: text(row.reason),
        source: "import",
      });
    let count = 0;
    return importFile(context, request, {
      check: (row) => channelProblem(context, text(row.channel)),
      // Each row gets its own key, because one member may have several opt-outs. The key starts with a tab,
      // which no member id contains, so erasing member "7" cannot drop row 7.
      keyOf: () => `\t${count++}`,
      record: (rows) => recordOptOuts(context, rows.map(optOutIn), rows),
    });
  },
});
