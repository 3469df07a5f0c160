import type { AuditRecord } from "../../pipeline/ledger/audit-store.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";

export interface AuditEntry extends Omit<AuditRecord, "at"> {
  id: string;
  at: string;
}

export interface AuditPage {
  entries: AuditEntry[];
  /** The `before` of the next page, or null on the last. */
  next: string | null;
}

/** Newest first. */
export const readAudit = operation({
  name: "readAudit",
  audit: false,
  async run(
    { ledger, config }: Context,
    { limit, before }: { limit: number; before?: string | undefined },
  ): Promise<AuditPage> {
    const records = await ledger.audit.page(limit + 1, before);
    const entries = records
      .slice(0, limit)
      .map((each) => ({ ...each, at: isoTime(each.at, config.timezone) }));
    return { entries, next: records.length > limit ? (entries.at(-1)?.id ?? null) : null };
  },
});
