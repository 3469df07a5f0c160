import type { NameHistory } from "../../domain/names/names.ts";

/** One small JSON document with the names that campaigns and channels have had. */
export interface NameStore {
  read(): Promise<NameHistory>;
  /** Replaces it atomically. `decide` throws to leave it as it is. */
  update(decide: (history: NameHistory) => NameHistory): Promise<void>;
}
