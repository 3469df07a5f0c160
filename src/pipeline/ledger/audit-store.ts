/** `started` stays if the process died during the action, which may then be partly done. */
export const AUDIT_OUTCOMES = ["started", "done", "refused", "failed", "denied"] as const;
export type AuditOutcome = (typeof AUDIT_OUTCOMES)[number];

/** Never an address, free text or a whole coupon code. */
export type AuditDetails = Record<string, string | number | boolean | undefined>;

export interface AuditRecord {
  at: number;
  actor: string;
  action: string;
  details: AuditDetails;
  outcome: AuditOutcome;
}

export interface AuditStore {
  /** Returns the record's id. */
  add(record: AuditRecord): Promise<string>;
  conclude(id: string, outcome: AuditOutcome, details: AuditDetails): Promise<void>;
  /** Newest first, starting after the record `before`. */
  page(most: number, before?: string): Promise<(AuditRecord & { id: string })[]>;
}
