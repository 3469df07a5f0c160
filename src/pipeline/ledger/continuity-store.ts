import type { Inspection, Mark, Restore } from "../../domain/ledger/restore.ts";

/** What a ledger keeps so that a restore can be noticed. `watchForRestores` is its only user but for `restore`. */
export interface ContinuityStore {
  /** The restore that waits to be accepted, if there is one. */
  restore(): Promise<Restore | null>;
  /**
   * First commits `add`, if its writer's count is one less. A new writer's count is 0. It is never tried
   * twice, because a second try might reach a server that lacks the commit which the mark stands for.
   */
  inspect(writers: readonly string[], add?: Mark): Promise<Inspection>;
  /** Remembers a restore, unless one is remembered already or `era` is over. */
  notice(era: number, restore: Restore): Promise<void>;
  /** Forgets the restore, takes the present storage as the ledger's own, and begins an era no earlier than `at`. */
  accept(at: number): Promise<void>;
}
