import { rm } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import { packageFile } from "../../../support/package-files.ts";
import { replaceFile } from "../state/durable-files.ts";
import type { StateFolder } from "../state/state-folder.ts";
import { Activity } from "./activity.ts";
import type { Unlock } from "./file-lock.ts";
import { type Heartbeat, heartbeatServer, type OwnerAddress, readOwnerAddress } from "./heartbeat.ts";
import { listenInNewHome, removeHome, sqlSocket } from "./sockets.ts";
import type { ThreadMessage, ThreadOptions } from "./thread/main.ts";

const THREAD = packageFile("dist/adapters/ledger/embedded/thread/main.js");
const STOP_TIMEOUT_MS = 15_000;

/** Runs the embedded ledger in this process, from taking the owner's lock until releasing it. */
export class Owner {
  /** Resolves once connections are served; rejects if they never will be. */
  readonly started: Promise<void>;
  /** Resolves once the lock is free again. */
  readonly ended: Promise<void>;
  readonly #folder: StateFolder;
  readonly #logger: Logger;
  readonly #activity = new Activity();
  #thread: Worker | undefined;
  #socket: string | undefined;
  #stopping = false;

  constructor(folder: StateFolder, unlock: Unlock, logger: Logger) {
    this.#folder = folder;
    this.#logger = logger;
    let ended = Promise.resolve();
    this.started = new Promise((resolve, reject) => {
      ended = this.#serve(resolve).finally(unlock).catch(reject);
    });
    this.ended = ended;
  }

  heartbeat(): Heartbeat {
    return { socket: this.#stopping ? undefined : this.#socket, running: this.#activity.get() };
  }

  /** Lets the running transaction finish first, even if it belongs to another process. */
  async stop(): Promise<void> {
    this.#stopping = true;
    this.#thread?.postMessage("stop");
    // Ending the thread is a crash like any other, which the next owner recovers from.
    const timer = setTimeout(() => this.#thread?.terminate(), STOP_TIMEOUT_MS);
    await this.ended;
    clearTimeout(timer);
  }

  async #serve(onStarted: () => void): Promise<void> {
    const killed = await readOwnerAddress(this.#folder);
    if (killed) await removeHome(killed.home);
    const heartbeat = heartbeatServer(() => this.heartbeat());
    const home = await listenInNewHome(heartbeat, this.#folder.path);
    try {
      const address: OwnerAddress = { pid: process.pid, home };
      await replaceFile(this.#folder.ownerAddress, JSON.stringify(address));
      if (this.#stopping) throw new Error("it was closed while starting");
      await this.#runThread(sqlSocket(home), onStarted);
    } finally {
      heartbeat.close();
      await removeHome(home);
      await rm(this.#folder.ownerAddress, { force: true });
    }
  }

  #runThread(socket: string, onStarted: () => void): Promise<void> {
    const workerData: ThreadOptions = {
      ledger: this.#folder.ledger,
      socket,
      activity: this.#activity.memory,
    };
    const thread = new Worker(THREAD, { workerData, execArgv: [] });
    this.#thread = thread;
    let failure: string | undefined;
    thread.on("error", (error) => {
      failure ??= messageOf(error);
    });
    thread.on("message", (message: ThreadMessage) => {
      if (message.type === "failed") failure ??= message.reason;
      else if (message.type === "warning") this.#logger.warn({}, message.text);
      else {
        this.#socket = socket;
        thread.unref();
        onStarted();
      }
    });
    return new Promise((resolve, reject) => {
      thread.on("exit", () => {
        if (!this.#socket) return reject(new Error(failure ?? "it stopped while starting"));
        this.#socket = undefined;
        if (failure) this.#logger.error({ reason: failure }, "The embedded ledger stopped, and will restart");
        resolve();
      });
    });
  }
}
