import { existsSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../state/durable-files.ts";
import type { StateFolder } from "../state/state-folder.ts";

const markerIn = (folder: StateFolder): string => join(folder.path, "uses-firestore");

/** Whether the project has used a Firestore ledger. If so, no other kind opens. */
export const usesFirestore = (folder: StateFolder): boolean => existsSync(markerIn(folder));

export async function markFirestore(folder: StateFolder): Promise<void> {
  await folder.prepare();
  await replaceFile(markerIn(folder), "This project's ledger is in Firestore.\n");
}
