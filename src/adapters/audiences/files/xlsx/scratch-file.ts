import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A file with no name, so that members' data does not outlive the process however it ends. */
export async function openScratchFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `ichido-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  await unlink(path);
  return file;
}
