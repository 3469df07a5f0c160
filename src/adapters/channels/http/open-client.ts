import type { OpenHttpClient } from "./client.ts";

/** It loads the HTTP library only when a channel is opened. */
export const openHttpClient: OpenHttpClient = async (origin, context) => {
  const { ConnectionPool } = await import("./connection-pool.ts");
  return new ConnectionPool(origin, context);
};
