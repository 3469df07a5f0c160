export const LEDGER_KINDS = ["embedded", "postgres", "firestore"] as const;
export type LedgerKind = (typeof LEDGER_KINDS)[number];

/** A ledger that a project has used. The notes of the first release name its kind alone. */
export interface KnownLedger {
  kind: LedgerKind;
  installation?: string | undefined;
}

/** What the config leads to. Without an installation, no ledger is there yet. */
export interface FoundLedger {
  kind: LedgerKind;
  installation: string | undefined;
}

export function isKnown(known: readonly KnownLedger[], { kind, installation }: FoundLedger): boolean {
  if (installation === undefined) return false;
  return known.some((each) => each.kind === kind && (each.installation ?? installation) === installation);
}

/** A ledger that the project does not know would treat every member as new, so only its first needs no step. */
export function mayUse(found: FoundLedger, known: readonly KnownLedger[], mayCreate: boolean): boolean {
  if (known.length === 0) return found.installation !== undefined || mayCreate;
  // An embedded ledger keeps its id when it is moved to PostgreSQL.
  return (
    isKnown(known, found) || (found.kind === "postgres" && isKnown(known, { ...found, kind: "embedded" }))
  );
}
