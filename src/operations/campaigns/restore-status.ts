import type { Restore } from "../../domain/ledger/restore.ts";
import { describeRestore } from "../../pipeline/restore/restored-error.ts";
import { isoTime } from "../../support/time.ts";
import type { Context } from "../context.ts";

/** A restore that waits to be accepted. Until then nothing is issued or sent. */
export interface RestoreStatus {
  noticedAt: string;
  evidence: Restore["evidence"];
  detail: string;
}

export async function restoreStatus({ ledger, config }: Context): Promise<RestoreStatus | null> {
  const restore = await ledger.continuity.restore();
  return (
    restore && {
      noticedAt: isoTime(restore.noticedAt, config.timezone),
      evidence: restore.evidence,
      detail: describeRestore(restore),
    }
  );
}
