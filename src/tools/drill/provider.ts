import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { DRILL_CHANNELS, type DrillChannel, newTallies, type Tallies } from "./tally.ts";

/** Longer than any client keeps an idle connection, so that only the drill breaks one. */
const KEEP_ALIVE_MS = 10 * 60_000;

/** A message that is delivered and not yet answered. */
export interface Unanswered {
  sender: string;
  channel: DrillChannel;
  member: number;
}

/** A provider on loopback that counts what it gets and never asks the ledger. Workers post to /<channel>. */
export class CountingProvider {
  readonly tallies: Tallies;
  /** Called after a request is counted and before its reply is sent. That is the worst moment for a fault. */
  onRequest: (request: Unanswered) => void = () => undefined;
  readonly #server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    let body = "";
    // A request that breaks off never ends, and so is one that the provider never got.
    request.setEncoding("utf8").on("data", (text) => {
      body += text;
    });
    request.on("end", () => this.#take(request, body, response));
  });
  readonly #links = new Map<Socket, { sender: string; silent: boolean }>();

  constructor(members: number) {
    this.tallies = newTallies(members);
  }

  /** First messages, on both channels together. */
  get messages(): number {
    return this.tallies.deduplicating.reached + this.tallies.plain.reached;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  cut(sender: string): void {
    for (const [socket, link] of this.#links) if (link.sender === sender) socket.resetAndDestroy();
  }

  /** What comes on the sender's present connections is still delivered, but never answered. */
  silence(sender: string): void {
    for (const link of this.#links.values()) if (link.sender === sender) link.silent = true;
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }

  #take({ url = "", headers, socket }: IncomingMessage, body: string, response: ServerResponse): void {
    // In this header, because Ichido would take another URL or token for another account.
    const sender = headers["user-agent"] ?? "";
    const channel = DRILL_CHANNELS.find((name) => url === `/${name}`);
    const message = parseMessage(body);
    if (!message || !channel) {
      response.writeHead(400).end();
      return;
    }
    if (!this.#links.has(socket) && !socket.destroyed) {
      this.#links.set(socket, { sender, silent: false });
      socket.on("close", () => this.#links.delete(socket));
    }
    const { member, code } = message;
    this.tallies[channel].add({ member, code, key: String(headers["idempotency-key"]), body });
    this.onRequest({ sender, channel, member });
    if (!this.#links.get(socket)?.silent) response.writeHead(204).end();
  }
}

/** Returns undefined unless the body is a drill's message, because other programs may connect to an open port. */
function parseMessage(body: string): { member: number; code: string } | undefined {
  try {
    const { member_id, coupon } = JSON.parse(body);
    return { member: Number(member_id), code: String(coupon.code) };
  } catch {
    return undefined;
  }
}
