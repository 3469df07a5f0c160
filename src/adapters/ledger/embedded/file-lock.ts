import { closeSync, openSync } from "node:fs";
import { tryLock } from "fs-native-extensions";

export type Unlock = () => void;

/** The operating system holds this lock: it ends with the process, however that ends, and never sooner. */
export function tryFileLock(path: string, mode: "shared" | "exclusive"): Unlock | undefined {
  const fd = openSync(path, "a+", 0o600);
  let locked = false;
  try {
    locked = tryLock(fd, { shared: mode === "shared" });
  } catch (error) {
    // On Windows, EBUSY means that another process holds the lock.
    if ((error as NodeJS.ErrnoException).code !== "EBUSY") throw error;
  } finally {
    if (!locked) closeSync(fd);
  }
  return locked ? () => closeSync(fd) : undefined;
}
