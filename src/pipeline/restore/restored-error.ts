import { RESTORE_EVIDENCE, type Restore } from "../../domain/ledger/restore.ts";
import { IchidoError } from "../../support/errors.ts";
import { because, type Explanation, inEnglish } from "../../support/explanations/catalogue.ts";
import type { Ledger } from "../ledger/ledger.ts";

/** Nothing was issued or sent, because the ledger may have forgotten who has had it. */
export class RestoredError extends IchidoError {
  override readonly name = "RestoredError";

  constructor(cause: string | Explanation) {
    super("config", cause);
  }
}

export const UNFINISHED_MOVE = inEnglish(because("move_unfinished"));

const explainRestore = ({ evidence }: Restore): Explanation =>
  evidence === "unfinished_move"
    ? because("move_unfinished")
    : because("ledger_restored", { evidence: RESTORE_EVIDENCE[evidence] });

export const describeRestore = (restore: Restore): string => inEnglish(explainRestore(restore));

export async function refuseIfRestored({ continuity }: Pick<Ledger, "continuity">): Promise<void> {
  refuseRestore(await continuity.restore());
}

export function refuseRestore(restore: Restore | null): void {
  if (restore) throw new RestoredError(explainRestore(restore));
}
