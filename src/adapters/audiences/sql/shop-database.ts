import pg from "pg";
import { ConnectionPool } from "../../postgres/connection-pool.ts";
import { serverEndpoint } from "../../postgres/endpoint.ts";
import { DEFAULT_LIMITS } from "../../postgres/pooled-database.ts";

export interface QueryResult {
  columns: string[];
  rows: Record<string, unknown>[];
}

/** A read-only transaction. It must be ended. */
export interface ReadTransaction {
  query(text: string, values?: readonly unknown[]): Promise<QueryResult>;
  end(): Promise<void>;
}

export interface ShopLimits {
  /** For each statement. */
  timeoutMs: number;
  /** How long the server lets a transaction stay idle. */
  idleMs: number;
}

const { BYTEA, DATE, INTERVAL, TIMESTAMP } = pg.types.builtins;
const ARRAY_OF = { text: 1009, date: 1182, interval: 1187, numeric: 1231, timestamp: 1115 };

/** The shop's own PostgreSQL. No session state is kept between transactions, so a connection pooler is safe. */
export class ShopDatabase {
  readonly #connections: ConnectionPool;
  readonly #timeoutMs: number;
  readonly #begin: string;

  constructor(url: string, timezone: string, { timeoutMs, idleMs }: ShopLimits) {
    const server = serverEndpoint(url);
    const clientConfig = async () => ({ ...(await server.clientConfig()), types: exactTypes() });
    const endpoint = { ...server, clientConfig };
    this.#connections = new ConnectionPool(endpoint, 1, Math.min(timeoutMs, DEFAULT_LIMITS.timeoutMs));
    this.#timeoutMs = timeoutMs;
    this.#begin = [
      "begin read only",
      `set local timezone = ${pg.escapeLiteral(timezone)}`,
      "set local datestyle = iso",
      // The client's timeout is shorter. This server timeout ends the statement if this process dies first.
      `set local statement_timeout = ${Math.min(timeoutMs + 1000, 2 ** 31 - 1)}`,
      `set local idle_in_transaction_session_timeout = ${idleMs}`,
    ].join("; ");
  }

  async begin(): Promise<ReadTransaction> {
    const connection = await this.#connections.acquire();
    const transaction: ReadTransaction = {
      query: async (text, values) => {
        const { fields, rows } = await connection.run(text, values, this.#timeoutMs);
        return { columns: fields.map(({ name }) => name), rows };
      },
      end: async () => {
        // If the rollback fails, closing the connection also rolls back.
        await transaction.query("rollback").catch(() => connection.close());
        this.#connections.release(connection);
      },
    };
    try {
      await transaction.query(this.#begin);
      return transaction;
    } catch (error) {
      await transaction.end();
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#connections.close();
  }
}

/** Wraps the user's text as a subquery, so that it can only be one SELECT. The text may end in a comment. */
export function rowsOf(query: string): string {
  return `select * from (\n${query.replace(/;(?=(?:\s|--.*$)*(?![\s\S]))/m, "")}\n) as query`;
}

/** The driver would read dates in this machine's time zone, and round lists of decimals. */
function exactTypes(): pg.CustomTypesConfig {
  const types = new pg.TypeOverrides();
  for (const type of [BYTEA, DATE, INTERVAL]) types.setTypeParser(type, (text) => text);
  types.setTypeParser(TIMESTAMP, (text) => text.replace(" ", "T"));
  const texts = pg.types.getTypeParser(ARRAY_OF.text);
  for (const type of Object.values(ARRAY_OF)) types.setTypeParser(type, texts);
  return types;
}

/** Why these columns cannot describe members, if there is a reason. */
export function columnProblem(fields: readonly string[]): string | null {
  const repeated = fields.find((field, index) => fields.indexOf(field) < index);
  if (repeated !== undefined)
    return `the query returns two columns called "${repeated}"; rename one with "as"`;
  return fields.includes("member_id") ? null : 'the query returns no member_id; select the id "as member_id"';
}
