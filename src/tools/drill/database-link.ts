import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";
import pg from "pg";

/** One process's connection to PostgreSQL, through a loopback proxy that can simulate network failures. */
export class DatabaseLink {
  readonly #target: string;
  readonly #server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => this.#join(client));
  readonly #address: NetConnectOpts;
  readonly #pairs = new Set<{ sockets: Socket[]; silent: boolean }>();

  static async open(target: string): Promise<DatabaseLink> {
    const link = new DatabaseLink(target);
    await once(link.#server.listen(0, "127.0.0.1"), "listening");
    return link;
  }

  private constructor(target: string) {
    const { host, port } = new pg.Client(target);
    this.#target = target;
    this.#address = host.startsWith("/")
      ? { path: `${host}/.s.PGSQL.${port}` }
      : { host, port, noDelay: true };
  }

  get url(): string {
    const url = new URL(this.#target);
    url.host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    for (const name of ["host", "port"]) url.searchParams.delete(name);
    return url.href;
  }

  cut(): void {
    for (const { sockets } of this.#pairs) for (const socket of sockets) socket.destroy();
    this.#pairs.clear();
  }

  /** The current connections drop all data and ignore a close, until they are cut. New connections work. */
  silence(): void {
    for (const pair of this.#pairs) pair.silent = true;
  }

  close(): void {
    this.cut();
    this.#server.close();
  }

  #join(client: Socket): void {
    const server = connect(this.#address);
    const pair = { sockets: [client, server], silent: false };
    this.#pairs.add(pair);
    const forward = (from: Socket, to: Socket): void => {
      // PostgreSQL answers one statement at a time, so little can pile up here.
      from.on("data", (bytes) => pair.silent || to.write(bytes));
      for (const event of ["end", "error"]) from.on(event, () => pair.silent || to.end());
      from.on("close", () => to.destroyed && this.#pairs.delete(pair));
    };
    forward(client, server);
    forward(server, client);
  }
}
