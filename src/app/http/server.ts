import { once } from "node:events";
import { createServer, maxHeaderSize } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Clock } from "../../support/clock.ts";
import { IchidoError, messageOf } from "../../support/errors.ts";
import { Exchanges, tooSlow } from "./exchanges.ts";
import { Problem } from "./problem.ts";

const LIMITS = {
  headersTimeout: 10_000,
  /** This limit is for uploads. Other bodies have a much shorter one. */
  requestTimeout: 30 * 60_000,
  /** Longer than load balancers keep an idle connection (Google's: 600 s), so that they close it first. */
  keepAliveTimeout: 620_000,
  connectionsCheckingInterval: 1000,
};

const unescapedUrl = (): Problem =>
  new Problem(400, "malformed", "Percent-encode the URL's characters that are not ASCII, as UTF-8.");

/** Makes the error response for a request that Node cannot read. Node's own response would have no explanation. */
function unreadable({ code }: NodeJS.ErrnoException): Problem {
  if (code === "HPE_INVALID_URL") return unescapedUrl();
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") return tooSlow();
  return code === "HPE_HEADER_OVERFLOW"
    ? new Problem(
        431,
        "too_large",
        `The URL and headers are larger than the limit of ${maxHeaderSize / 1024} KiB.`,
      )
    : new Problem(400, "malformed", `The request is not valid HTTP (${code}).`);
}

export interface HttpServer {
  port: number;
  url: string;
  exchanges: Pick<Exchanges, "idle" | "cutTransfers">;
  close(): void;
}

export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  { host, port, clock, portFlag = "--port" }: { host: string; port: number; clock: Clock; portFlag?: string },
): Promise<HttpServer> {
  const handle = getRequestListener(fetch, {
    errorHandler: () =>
      new Problem(400, "usage", "The request's URL or Host header is malformed.").response(),
  });
  const exchanges = new Exchanges(clock);
  const server = createServer(LIMITS, (request, response) => {
    // An earlier request on this connection was refused, and the connection is closed.
    if (request.socket.destroyed) return;
    // curl sends a query's UTF-8 unescaped. Node 20 would read it as Latin-1, where later ones refuse it.
    if (/[\x80-\xff]/.test(request.url ?? "")) return exchanges.refuse(request.socket, unescapedUrl());
    return exchanges.track(request, response, handle(request, response));
  });
  server.on("clientError", (error, socket) => exchanges.refuse(socket, unreadable(error)));
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    exchanges.close();
    const message = `Cannot listen on ${host}, port ${port} (${messageOf(error)}). Choose another ${portFlag} or --host.`;
    throw new IchidoError("unavailable", message, { cause: error });
  }

  const bound = (server.address() as AddressInfo).port;
  return {
    port: bound,
    url: `http://${host.includes(":") ? `[${host}]` : host}:${bound}`,
    exchanges,
    close() {
      exchanges.close();
      server.close().closeAllConnections();
    },
  };
}
