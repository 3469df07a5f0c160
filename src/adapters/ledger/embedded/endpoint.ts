import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import { LONG_TIMEOUT } from "../../postgres/deadline.ts";
import type { Endpoint, Session } from "../../postgres/endpoint.ts";
import { unavailable } from "../../postgres/errors.ts";
import type { Limits } from "../../postgres/pooled-database.ts";
import type { StateFolder } from "../state/state-folder.ts";
import { tryFileLock, type Unlock } from "./file-lock.ts";
import { type Heartbeat, readHeartbeat, readOwnerAddress } from "./heartbeat.ts";
import { Owner } from "./owner.ts";

const POLL_MS = 25;
const HEARTBEAT_TIMEOUT_MS = 5000;
/** No wait lasts longer than this, even for an owner that is alive and at work. */
const MAX_WAIT_MS = LONG_TIMEOUT.timeoutMs;

/** Connects to whichever process owns the embedded ledger, and becomes that process if none does. */
export class EmbeddedEndpoint implements Endpoint {
  readonly embedded = true;
  readonly label: string;
  readonly #folder: StateFolder;
  readonly #logger: Logger;
  readonly #limits: Limits;
  readonly #onClosed: Unlock;
  #owner: Owner | undefined;
  #closed = false;

  constructor(folder: StateFolder, logger: Logger, limits: Limits, onClosed: Unlock) {
    this.label = `The embedded ledger in ${folder.path}`;
    this.#folder = folder;
    this.#logger = logger;
    this.#limits = limits;
    this.#onClosed = onClosed;
  }

  async clientConfig(): Promise<pg.ClientConfig> {
    const path = await this.#findSocket();
    return {
      // The driver would make a file name of its own from a host and port.
      stream: () => {
        const socket = new Socket();
        const connect = socket.connect.bind(socket);
        return Object.assign(socket, { connect: () => connect(path) });
      },
      user: "ichido",
      // Whatever PGSSLMODE and PGSSLNEGOTIATION say is meant for another database.
      ssl: false,
      sslnegotiation: "postgres",
      idle_in_transaction_session_timeout: this.#limits.idleInTransactionMs,
    } as pg.ClientConfig;
  }

  async queuedMs(waitedMs: number, session?: Session): Promise<number> {
    const heartbeat = waitedMs < MAX_WAIT_MS ? await this.#heartbeat() : undefined;
    if (!heartbeat) return 0;
    return heartbeat.running.session === session?.processID ? waitedMs - heartbeat.running.forMs : waitedMs;
  }

  /** The backend cannot be interrupted. A statement still in the queue is dropped with its connection. */
  cancel(): void {}

  async close(): Promise<void> {
    this.#closed = true;
    await this.#owner?.stop();
    this.#onClosed();
  }

  async #findSocket(): Promise<string> {
    const started = performance.now();
    let lastHeard = started;
    while (!this.#closed) {
      await this.#ownIfFree();
      const heartbeat = await this.#heartbeat();
      if (heartbeat?.socket) return heartbeat.socket;
      const now = performance.now();
      if (heartbeat) lastHeard = now;
      if (now - lastHeard > this.#limits.timeoutMs || now - started > MAX_WAIT_MS) {
        const pid = (await readOwnerAddress(this.#folder))?.pid ?? "unknown";
        throw unavailable(
          this.label,
          `the process that has it open (${pid}) does not answer. Resume or end it.`,
        );
      }
      await sleep(POLL_MS);
    }
    throw unavailable(this.label, "this process has closed it");
  }

  async #ownIfFree(): Promise<void> {
    try {
      const unlock = !this.#owner && tryFileLock(this.#folder.ownerLock, "exclusive");
      if (unlock) {
        this.#owner = new Owner(this.#folder, unlock, this.#logger);
        void this.#owner.ended.then(() => {
          this.#owner = undefined;
        });
      }
      await this.#owner?.started;
    } catch (error) {
      throw unavailable(this.label, messageOf(error));
    }
  }

  async #heartbeat(): Promise<Heartbeat | undefined> {
    return (
      this.#owner?.heartbeat() ??
      readHeartbeat(this.#folder, Math.min(HEARTBEAT_TIMEOUT_MS, this.#limits.timeoutMs))
    );
  }
}
