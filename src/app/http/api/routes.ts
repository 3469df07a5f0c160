import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { type Handler, Hono } from "hono";
import { type Action, audited, codeHint, recordDenial } from "../../../operations/audit/read-audit.ts";
import { campaignNames } from "../../../operations/campaigns/overview.ts";
import type { Context } from "../../../operations/context.ts";
import { IchidoError } from "../../../support/errors.ts";
import { unknownCampaign } from "../../../support/problems.ts";
import { withUpload } from "../body.ts";
import { consoleRoutes } from "../console.ts";
import { ENDPOINTS } from "../endpoints/index.ts";
import { allowSlowBody } from "../exchanges.ts";
import { PRIVATE_HEADERS } from "../problem.ts";
import { sendDownload } from "./download.ts";
import { type ApiRuntime, type Download, type Endpoint, partsOf } from "./endpoint.ts";
import { type AnyInput, inputReader, pathSchema } from "./input.ts";
import { authenticator, type Caller, forbidden } from "./keys.ts";

type Env = { Bindings: HttpBindings; Variables: { caller: Caller } };

/** The API under /v1, its description and its console. Every endpoint passes through the same checks here. */
export function apiRoutes(runtime: ApiRuntime): Hono {
  const authenticate = authenticator(runtime.context.config.apiKeys);
  const api = new Hono<Env>();
  let document: Promise<object> | undefined;
  api.get("/openapi.json", async (c) => {
    document ??= import("./openapi.ts").then(({ describeApi }) => describeApi(ENDPOINTS));
    return c.json(await document);
  });
  api.use("/v1/*", (c, next) => {
    c.set("caller", authenticate(c.env.incoming.headers.authorization));
    return next();
  });
  for (const endpoint of ENDPOINTS) {
    const { method, path } = partsOf(endpoint);
    api.on(method, path.replace(/\{(\w+)\}/g, ":$1"), handlerOf(endpoint, runtime));
  }
  return new Hono().route("/", api).route("/", consoleRoutes());
}

function handlerOf(endpoint: Endpoint, runtime: ApiRuntime): Handler<Env> {
  const { context, intake, wake, signal } = runtime;
  const { audit, upload, status = 200 } = endpoint;
  const readInput = inputReader(endpoint);
  const downloads = Array.isArray(endpoint.result);

  return async (c) => {
    const { incoming, outgoing } = c.env;
    const caller = c.get("caller");
    if (!endpoint.roles.includes(caller.role)) await deny(context, endpoint, caller, c.req.param());
    if (upload) allowSlowBody(incoming);
    const input = await readInput(c.req, incoming);
    const { path, query, body } = input;

    async function perform(file?: Parameters<Endpoint["run"]>[0]["file"]): Promise<unknown> {
      if (path.campaign !== undefined) await requireCampaign(context, path.campaign);
      const result = await endpoint.run({ context, intake, wake, signal, caller, path, query, body, file });
      if (downloads) await sendDownload(outgoing, result as Download);
      return result;
    }
    const work = upload ? () => withUpload(incoming, perform) : perform;
    const result = await (audit
      ? audited(context, actionOf(endpoint, caller, path, audit.request?.(input)), work, audit.result)
      : work());
    if (downloads) return RESPONSE_ALREADY_SENT;
    const headers = { "content-type": "application/json", ...PRIVATE_HEADERS };
    return new Response(JSON.stringify(result), { status, headers });
  };
}

async function deny(context: Context, endpoint: Endpoint, caller: Caller, given: object): Promise<never> {
  if (endpoint.audit) {
    await recordDenial(context, actionOf(endpoint, caller, pathSchema(endpoint).safeParse(given).data ?? {}));
  }
  throw forbidden(caller, endpoint.roles);
}

function actionOf(
  { name }: Endpoint,
  caller: Caller,
  path: AnyInput["path"],
  more?: Action["details"],
): Action {
  return {
    actor: caller.name,
    action: name,
    details: { ...path, code: path.code && codeHint(path.code), ...more },
  };
}

/** To the operations a wrong name is bad usage. In a path it is something that is not there. */
async function requireCampaign(context: Context, campaign: string): Promise<void> {
  if (Object.hasOwn(context.config.campaigns, campaign)) return;
  const known = await campaignNames(context);
  if (known.includes(campaign)) return;
  throw new IchidoError("not_found", unknownCampaign(campaign, known));
}
