import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { findTargetHandler } from "hono/utils/handler";
import type { BodyBudget } from "./budget.ts";
import { hasBody, receiveBody, SMALL_BODY_BYTES } from "./receive.ts";

const receivers = new WeakSet<object>();

/**
 * Runs a route only after its whole body has arrived, so that a request which is cut off does nothing. A route
 * that reads a large body before it knows the caller must give a budget.
 */
export function wholeBody(limit: number, budget?: BodyBudget): MiddlewareHandler {
  const receiver: MiddlewareHandler = async (c, next) => {
    const { incoming } = c.env as HttpBindings;
    if (!hasBody(incoming, limit)) return next();
    const share = budget?.share();
    try {
      const body = await receiveBody(incoming, { limit, share });
      const { url, method, headers } = c.req.raw;
      if (method !== "GET" && method !== "HEAD") c.req.raw = new Request(url, { method, headers, body });
      return await next();
    } finally {
      share?.release();
    }
  };
  receivers.add(receiver);
  return receiver;
}

const smallBody = wholeBody(SMALL_BODY_BYTES);

/** Each later route takes a whole, small body, unless it has a `wholeBody` of its own. */
export const smallBodyByDefault: MiddlewareHandler = (c, next) => {
  const later = matchedRoutes(c).slice(c.req.routeIndex + 1);
  const hasOwn = later.some(({ handler }) => receivers.has(findTargetHandler(handler)));
  // A misspelt path gets its 404, whatever the size of its body.
  return hasOwn || later.length === 0 ? next() : smallBody(c, next);
};
