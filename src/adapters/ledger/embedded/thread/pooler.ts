import type { Socket } from "node:net";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { PGlite } from "@electric-sql/pglite";
import { CANNOT_CONNECT_NOW, IDLE_TOO_LONG } from "../../../postgres/sql-states.ts";
import type { Activity } from "../activity.ts";
import { Session } from "./session.ts";
import { inTransaction } from "./wire.ts";

const DISCONNECT_WAIT_MS = 1000;

/** Lends the one backend to one session at a time, for a statement or a whole transaction. */
export class Pooler {
  readonly #backend: PGlite;
  readonly #activity: Activity;
  readonly #sessions = new Set<Session>();
  /** In order of arrival. */
  readonly #waiting = new Set<Session>();
  #lastId = 0;
  #stopping = false;
  #wake: () => void = () => undefined;

  constructor(backend: PGlite, activity: Activity) {
    this.#backend = backend;
    this.#activity = activity;
  }

  accept(socket: Socket): void {
    const session = new Session(++this.#lastId, socket, () => {
      if (session.requests.length > 0) this.#waiting.add(session);
      else this.#waiting.delete(session);
      this.#wake();
    });
    this.#sessions.add(session);
    void session.closed.then(() => this.#sessions.delete(session));
  }

  /** Serves until stopped, calling `between` whenever a transaction has ended. */
  async run(between: () => Promise<void>): Promise<void> {
    while (!this.#stopping) {
      const [session] = this.#waiting;
      if (session) {
        await this.#lendTo(session);
        await between();
        // Let disconnections be noticed first, so that the requests of closed sessions are not run.
        if (this.#waiting.size > 0) await nextTurn();
      } else {
        await this.#change();
      }
    }
  }

  /** Makes `run` return once the running transaction has ended. */
  stop(): void {
    this.#stopping = true;
    this.#wake();
  }

  /**
   * Tells every client that its remaining requests were not run, so that it can safely send them to the next
   * owner.
   */
  async turnAway(): Promise<void> {
    const sessions = [...this.#sessions];
    for (const session of sessions) session.dismiss(CANNOT_CONNECT_NOW, "its owner is exiting");
    await Promise.race([Promise.all(sessions.map(({ closed }) => closed)), sleep(DISCONNECT_WAIT_MS)]);
  }

  async #lendTo(session: Session): Promise<void> {
    for (let request = session.requests.shift(); request; request = await this.#nextInTransaction(session)) {
      if (session.requests.length === 0) this.#waiting.delete(session);
      const reply = await this.#execute(session, request);
      const open = inTransaction(reply);
      session.reply(reply);
      if (!open) return;
    }
    await this.#backend.exec("rollback");
  }

  /** Undefined if the session has gone, or has been idle too long with others waiting. */
  async #nextInTransaction(session: Session): Promise<Buffer | undefined> {
    let overdue = false;
    const timer = setTimeout(async () => {
      // If this process was the one that stalled, the next statement is about to arrive.
      await sleep(100);
      overdue = true;
      this.#wake();
    }, session.idleLimitMs);
    while (!session.ended && session.requests.length === 0) {
      if (overdue && (this.#waiting.size > 0 || this.#stopping)) {
        session.dismiss(IDLE_TOO_LONG, "a transaction sat idle for too long, and was rolled back");
      } else {
        await this.#change();
      }
    }
    clearTimeout(timer);
    return session.requests.shift();
  }

  async #execute(session: Session, request: Buffer): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    this.#activity.set(session.id);
    await this.#backend.execProtocolRawStream(request, {
      syncToFs: false,
      onRawData: (bytes) => chunks.push(Buffer.from(bytes)),
    });
    this.#activity.set(0);
    return Buffer.concat(chunks);
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
