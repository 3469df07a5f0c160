import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { routePath } from "hono/route";
import type { Context } from "../../operations/context.ts";
import type { Metrics } from "../metrics/metrics.ts";
import { authenticator } from "./api/keys.ts";
import { MAX_JSON_BYTES, tooLarge } from "./body.ts";
import { Problem, problemOf, stoppingProblem } from "./problem.ts";

export interface AppOptions {
  context: Context;
  metrics: Metrics;
  isLive(): Promise<boolean>;
  /** Aborts when the process starts to drain. */
  stopping: AbortSignal;
  api: Hono | undefined;
  partRoutes: readonly Hono[];
}

type App = Hono<{ Bindings: HttpBindings }>;

/** All HTTP routes of a process. While it stops, health and metrics still answer, and other routes return 503. */
export function createApp({ context, metrics, isLive, stopping, api, partRoutes }: AppOptions): App {
  const { clock, logger } = context;
  const app: App = new Hono();

  app.get("/health/live", async (c) => {
    if (await isLive()) return c.json({ status: "live" });
    throw new Problem(503, "stuck", "The work loop is stuck.");
  });
  app.get("/health/ready", (c) => {
    if (stopping.aborted) throw stoppingProblem();
    return c.json({ status: "ready" });
  });
  const authenticate = authenticator(context.config.apiKeys);
  app.get("/metrics", async (c) => {
    // A metrics scraper connects directly and needs no key. A request through the public proxy needs one.
    if (c.req.header("x-forwarded-for") ?? c.req.header("forwarded"))
      authenticate(c.req.header("authorization"));
    return c.body(await metrics.scrape(), 200, { "content-type": metrics.contentType });
  });

  app.use(async (c, next) => {
    if (stopping.aborted) throw stoppingProblem();
    const startedAt = clock.elapsed();
    await next();
    metrics.answered(routePath(c), c.res.status, clock.elapsed() - startedAt);
  });
  if (api) app.route("/", api);
  app.use(bodyLimit({ maxSize: MAX_JSON_BYTES, onError: () => tooLarge(MAX_JSON_BYTES).response() }));
  for (const routes of partRoutes) app.route("/", routes);

  app.notFound((c) => nothingAt(app, c.req.path).response());
  app.onError((error, c) => {
    const { incoming, outgoing } = c.env;
    let problem = problemOf(error);
    // A client that disconnects during its request is not a server error.
    if (error === incoming.errored) problem = new Problem(400, "malformed", "The request was cut short.");
    if (!problem) {
      // Log the route's pattern and not the path, because the path may hold a coupon code or a token.
      logger.error({ route: routePath(c), stack_trace: error.stack }, "A request failed");
      problem = new Problem(500, "internal", "Something went wrong. The service's log has the cause.");
    }
    return outgoing.headersSent ? RESPONSE_ALREADY_SENT : problem.response();
  });
  return app;
}

function nothingAt(app: App, path: string): Problem {
  const allow = ["GET", "POST", "DELETE"]
    .filter((method) => app.router.match(method, path)[0].some(([[, route]]) => route.method === method))
    .join(", ");
  if (!allow) return new Problem(404, "not_found", "There is nothing at this path.");
  return new Problem(405, "wrong_method", `This path takes ${allow}.`, { headers: { allow } });
}
