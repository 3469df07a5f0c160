import { connect, createServer, type Server } from "node:net";
import { json } from "node:stream/consumers";
import { readIfPresent } from "../state/durable-files.ts";
import type { StateFolder } from "../state/state-folder.ts";
import type { Running } from "./activity.ts";
import { pulseSocket } from "./sockets.ts";

/** An owner's sign of life. Its main thread gives it, so it comes even during a long statement. */
export interface Heartbeat {
  /** Where to connect; absent while the owner starts or stops. */
  socket: string | undefined;
  running: Running;
}

export interface OwnerAddress {
  pid: number;
  home: string;
}

export function pulseServer(pulse: () => Heartbeat): Server {
  return createServer((socket) => {
    socket.on("error", () => socket.destroy());
    socket.unref().end(JSON.stringify(pulse()));
  }).unref();
}

export async function readOwnerAddress(folder: StateFolder): Promise<OwnerAddress | undefined> {
  const text = await readIfPresent(folder.ownerAddress);
  return text ? JSON.parse(text) : undefined;
}

/** Undefined if the owner is gone, or frozen, or has yet to say where it is. */
export async function takePulse(folder: StateFolder, timeoutMs: number): Promise<Heartbeat | undefined> {
  try {
    const address = await readOwnerAddress(folder);
    if (!address) return undefined;
    const socket = connect(pulseSocket(address.home));
    socket.setTimeout(timeoutMs, () => setImmediate(() => socket.destroy()));
    return (await json(socket)) as Heartbeat;
  } catch {
    return undefined;
  }
}
