import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, rm } from "node:fs/promises";
import type { Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

/** macOS allows 103 bytes, and Node truncates a longer path without an error. */
const MAX_SOCKET_PATH = 103;
const HOME_NAME = /^ichido-[0-9a-f]{16}$/;

/** A home is a private folder, or on Windows a prefix of pipe names, for one owner's two sockets. */
export const sqlSocket = (home: string): string => join(home, "sql");
export const heartbeatSocket = (home: string): string => join(home, "pulse");

/** Makes a home in `folder`, or in a temporary one if that path is too long or cannot hold a socket. */
export async function listenInNewHome(heartbeat: Server, folder: string): Promise<string> {
  const windows = process.platform === "win32";
  const name = `ichido-${randomBytes(8).toString("hex")}`;
  const homes = (windows ? ["\\\\.\\pipe"] : [folder, tmpdir(), "/tmp"])
    .map((parent) => join(parent, name))
    .filter((home) => Buffer.byteLength(heartbeatSocket(home)) <= MAX_SOCKET_PATH);
  let failure: unknown;
  for (const home of homes) {
    try {
      if (!windows) await mkdir(home, { mode: 0o700 });
      await once(heartbeat.listen(heartbeatSocket(home)), "listening");
      return home;
    } catch (error) {
      failure = error;
      await removeHome(home);
    }
  }
  throw failure;
}

export async function removeHome(home: string): Promise<void> {
  // The path may come from a file, so make sure that it is one of ours.
  if (process.platform === "win32" || !HOME_NAME.test(basename(home))) return;
  await rm(home, { recursive: true, force: true });
}
