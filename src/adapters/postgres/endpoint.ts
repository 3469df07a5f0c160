import { connect } from "node:net";
import pg from "pg";
import { IchidoError, messageOf } from "../../support/errors.ts";

/** What the server tells a client about its session. The driver's types leave these out. */
export type Client = pg.Client & { processID: number | null; secretKey: number | null };

/** What differs between a PostgreSQL server and the embedded ledger, as a pool sees them. */
export interface Endpoint {
  readonly embedded: boolean;
  /** Names the database in messages, so it holds no secret. */
  readonly place: string;
  /** A client that has yet to connect. */
  newClient(): Promise<Client>;
  /** Asked when a wait is overdue: how much of it was spent in a queue that is still being served. */
  excusedMs(waitedMs: number, client?: Client): Promise<number>;
  /** Asks the server to give up the client's statement, which nobody awaits any more. */
  cancel(client: Client): void;
  close(): Promise<void>;
}

const CANCEL_REQUEST = 80877102;
const CANCEL_TIMEOUT_MS = 2000;

export function serverEndpoint(url: string): Endpoint {
  const newClient = (): Client =>
    new pg.Client({
      connectionString: url,
      fallback_application_name: "ichido",
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
    }) as Client;
  const { host, port, database } = checked(url, newClient);
  return {
    embedded: false,
    place: `PostgreSQL at ${host}:${port}/${database}`,
    newClient: async () => newClient(),
    excusedMs: async () => 0,
    cancel,
    close: async () => undefined,
  };
}

function checked(url: string, newClient: () => Client): Client {
  const refuse = (reason: string): IchidoError =>
    new IchidoError(
      "config",
      `The database URL ${reason}. Write it as postgres://user:password@host:5432/database, ` +
        "with any / ? # or % in the password percent-encoded.",
    );
  if (!/^postgres(ql)?:\/\//i.test(url)) throw refuse("does not start with postgres://");
  // A raw / ? or # ends the host early, and the rest of the password would be shown as its name.
  if (/^\w+:\/\/[^@/?#]*:[^@/?#]*[/?#][^=]*@/.test(url)) throw refuse("has an @ after its host");
  try {
    return newClient();
  } catch (error) {
    throw refuse(`cannot be used (${messageOf(error)})`);
  }
}

function cancel({ host, port, processID, secretKey }: Client): void {
  if (processID === null || secretKey === null) return;
  const request = Buffer.alloc(16);
  for (const [index, word] of [request.length, CANCEL_REQUEST, processID, secretKey].entries()) {
    request.writeInt32BE(word, index * 4);
  }
  const socket = host.startsWith("/") ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
  // The caller already has its error; a server that cannot be reached for this adds nothing to it.
  const drop = (): void => void socket.destroy();
  socket.on("error", drop).setTimeout(CANCEL_TIMEOUT_MS, drop).unref().write(request);
}
