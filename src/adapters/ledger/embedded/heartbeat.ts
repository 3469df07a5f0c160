import { connect, createServer, type Server } from "node:net";
import { json } from "node:stream/consumers";
import { readIfPresent } from "../state/durable-files.ts";
import type { StateFolder } from "../state/state-folder.ts";
import type { Running } from "./activity.ts";
import { heartbeatSocket } from "./sockets.ts";

/** Shows that the owner process is alive. Its main thread sends it, so it arrives even during a long statement. */
export interface Heartbeat {
  /** Where to connect; absent while the owner starts or stops. */
  socket: string | undefined;
  running: Running;
}

export interface OwnerAddress {
  pid: number;
  home: string;
}

export function heartbeatServer(heartbeat: () => Heartbeat): Server {
  return createServer((socket) => {
    socket.on("error", () => socket.destroy());
    socket.unref().end(JSON.stringify(heartbeat()));
  }).unref();
}

export async function readOwnerAddress(folder: StateFolder): Promise<OwnerAddress | undefined> {
  const text = await readIfPresent(folder.ownerAddress);
  return text ? JSON.parse(text) : undefined;
}

/** Returns undefined if the owner has exited, is frozen, or has not yet written its address. */
export async function readHeartbeat(folder: StateFolder, timeoutMs: number): Promise<Heartbeat | undefined> {
  try {
    const address = await readOwnerAddress(folder);
    if (!address) return undefined;
    const socket = connect(heartbeatSocket(address.home));
    socket.setTimeout(timeoutMs, () => setImmediate(() => socket.destroy()));
    return (await json(socket)) as Heartbeat;
  } catch {
    return undefined;
  }
}
