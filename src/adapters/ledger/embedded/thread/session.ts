import type { Socket } from "node:net";
import { fatal, RequestReader, startupParameter, startupReply, TERMINATE } from "./wire.ts";

/** One client's connection. */
export class Session {
  readonly id: number;
  readonly requests: Buffer[] = [];
  /** How long its open transaction may keep others waiting while it sends nothing. */
  idleLimitMs = 0;
  ended = false;
  /** Resolves when the client has disconnected. */
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #onChange: (session: Session) => void;

  constructor(id: number, socket: Socket, onChange: (session: Session) => void) {
    this.id = id;
    this.#socket = socket;
    this.#onChange = onChange;
    const reader = new RequestReader();
    let started = false;
    socket.on("data", (chunk) => {
      for (const request of reader.read(chunk)) {
        if (this.ended) return;
        if (!started) {
          started = true;
          this.idleLimitMs = Number(startupParameter(request, "idle_in_transaction_session_timeout"));
          socket.write(startupReply(id));
        } else if (request[0] === TERMINATE) {
          socket.destroy();
        } else {
          this.requests.push(request);
          onChange(this);
        }
      }
    });
    // A lost client is not a ledger error. The "close" event follows and cleans up.
    socket.on("error", () => this.#end());
    this.closed = new Promise((resolve) => {
      socket.on("close", () => {
        this.#end();
        resolve();
      });
    });
  }

  reply(bytes: Buffer): void {
    if (!this.ended) this.#socket.write(bytes);
  }

  /** Drops whatever the client has asked for and tells it why. */
  dismiss(sqlState: string, reason: string): void {
    if (!this.ended) this.#socket.end(fatal(sqlState, reason));
    this.#end();
  }

  #end(): void {
    this.ended = true;
    this.requests.length = 0;
    this.#onChange(this);
  }
}
