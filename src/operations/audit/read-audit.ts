import type { AuditDetails, AuditOutcome, AuditRecord } from "../../pipeline/ledger/audit-store.ts";
import { IchidoError, isUnavailable } from "../../support/errors.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";

export type Action = Pick<AuditRecord, "actor" | "action" | "details">;

export interface AuditEntry extends Omit<AuditRecord, "at"> {
  id: string;
  at: string;
}

export interface AuditPage {
  entries: AuditEntry[];
  /** The `before` of the next page, or null on the last. */
  next: string | null;
}

/** Runs an operator's action. It is recorded first, so that none can happen without a record. */
export async function audited<Result>(
  { ledger, clock, logger }: Context,
  action: Action,
  work: () => Promise<Result>,
  summarize?: (result: Result) => AuditDetails,
): Promise<Result> {
  const id = await ledger.audit.add({ ...action, at: clock.now(), outcome: "started" });
  const conclude = (outcome: AuditOutcome, more?: AuditDetails): Promise<void> =>
    ledger.audit.conclude(id, outcome, { ...action.details, ...more }).catch((error) => {
      if (!isUnavailable(error)) throw error;
      logger.warn({ id, outcome, cause: error.message }, "The audit log lacks an action's outcome");
    });

  let result: Result;
  try {
    result = await work();
  } catch (error) {
    // Never the message, which may quote a row or a coupon.
    const kind = error instanceof IchidoError ? error.kind : "internal";
    const cause = error instanceof IchidoError && "code" in error ? String(error.code) : kind;
    await conclude(kind === "internal" || kind === "unavailable" ? "failed" : "refused", { error: cause });
    throw error;
  }
  await conclude("done", summarize?.(result));
  return result;
}

export async function recordDenial({ ledger, clock }: Context, action: Action): Promise<void> {
  await ledger.audit.add({ ...action, at: clock.now(), outcome: "denied" });
}

/** Newest first. */
export async function readAudit(
  { ledger, config }: Context,
  { limit, before }: { limit: number; before?: string | undefined },
): Promise<AuditPage> {
  const records = await ledger.audit.page(limit + 1, before);
  const entries = records.slice(0, limit).map((each) => ({ ...each, at: isoTime(each.at, config.timezone) }));
  return { entries, next: records.length > limit ? (entries.at(-1)?.id ?? null) : null };
}

/** Enough of a code to recognise it, and too little to use it. */
export function codeHint(code: string): string {
  const characters = [...code];
  const shown = Math.min(4, Math.floor(characters.length / 3));
  return `…${characters.slice(characters.length - shown).join("")}`;
}
