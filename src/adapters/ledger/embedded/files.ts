import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { EmbeddedFiles } from "../postgres/continuity.ts";
import type { StateFolder } from "../state/state-folder.ts";

/** PostgreSQL never writes this file again, so it is made anew only when the folder is copied. */
export async function embeddedFiles(folder: StateFolder): Promise<EmbeddedFiles> {
  const { birthtimeNs } = await stat(join(folder.ledger, "PG_VERSION"), { bigint: true });
  return { folder: folder.path, made: String(birthtimeNs) };
}
