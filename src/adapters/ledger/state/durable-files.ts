import { randomUUID } from "node:crypto";
import { open, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Windows cannot sync a folder, and journals changes to one by itself. */
export const CAN_SYNC_FOLDERS = process.platform !== "win32";
const SYNCS_AT_ONCE = 32;

/** After a crash or a power cut, the file holds either its old text or all of the new. */
export async function replaceFile(path: string, text: string, mode = 0o600): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { mode, flush: true });
  await rename(draft, path);
  await syncFolder(dirname(path));
}

/** Syncs a finished folder and then renames it, so that a folder at `path` is always complete and on disk. */
export async function publishFolder(draft: string, path: string): Promise<void> {
  await syncTree(draft);
  await rename(draft, path);
  await syncFolder(dirname(path));
}

export async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

export async function syncFolder(path: string): Promise<void> {
  if (CAN_SYNC_FOLDERS) await sync(path, "r");
}

async function syncTree(folder: string): Promise<void> {
  const entries = await readdir(folder, { withFileTypes: true });
  while (entries.length > 0) {
    await Promise.all(
      entries.splice(0, SYNCS_AT_ONCE).map((entry) => {
        const path = join(folder, entry.name);
        return entry.isDirectory() ? syncTree(path) : sync(path, "r+");
      }),
    );
  }
  await syncFolder(folder);
}

async function sync(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}

export function isAbsent(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}
