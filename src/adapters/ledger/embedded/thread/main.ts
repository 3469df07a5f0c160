import { once } from "node:events";
import { createServer } from "node:net";
import { parentPort, workerData } from "node:worker_threads";
import { Activity } from "../activity.ts";
import { openBackend } from "./backend.ts";
import { Pooler } from "./pooler.ts";
import { Upkeep } from "./upkeep.ts";

export interface ThreadOptions {
  ledger: string;
  socket: string;
  activity: SharedArrayBuffer;
}

export type ThreadMessage =
  { type: "started" } | { type: "warning"; text: string } | { type: "failed"; reason: string };

const { ledger, socket, activity }: ThreadOptions = workerData;
const tell = (message: ThreadMessage): void => parentPort?.postMessage(message);

const backend = await openBackend(ledger, (reason) => {
  tell({ type: "failed", reason });
  // In a thread, this ends only the thread.
  return process.exit(1);
});
const pooler = new Pooler(backend, new Activity(activity));
const server = createServer((client) => pooler.accept(client));
await once(server.listen(socket), "listening");
parentPort?.once("message", () => pooler.stop());
tell({ type: "started" });

const upkeep = new Upkeep(backend, (text) => tell({ type: "warning", text }));
await pooler.run(() => upkeep.betweenTransactions());
server.close();
await pooler.turnAway();
await upkeep.beforeClosing();
await backend.close();
process.exit(0);
