import type { OpenHttpClient } from "./client.ts";
import { PipeliningClient } from "./pipelining-client.ts";

/** It loads the HTTP library only when a channel is opened. */
export const openHttpClient: OpenHttpClient = async (origin, context) => {
  const { ConnectionPool } = await import("./connection-pool.ts");
  const pool = new ConnectionPool(origin, context);
  return context.pipelined ? new PipeliningClient(pool, context) : pool;
};
