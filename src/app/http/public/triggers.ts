import { Hono } from "hono";
import { verifyGoogleCaller } from "../../../adapters/google/oidc.ts";
import { audited, recordDenial } from "../../../operations/audit/read-audit.ts";
import { trigger } from "../../../operations/schedules/trigger.ts";
import { IchidoError } from "../../../support/errors.ts";
import { InFlight } from "../../../support/in-flight.ts";
import { unknownCampaign } from "../../../support/problems.ts";
import type { Runtime, ServicePart } from "../../runtime.ts";
import { OPERATORS } from "../api/endpoint.ts";
import { authenticator, type Caller, forbidden } from "../api/keys.ts";

const TIME_HEADER = "X-CloudScheduler-ScheduleTime";

/** `POST /triggers/{campaign}`. It is outside /v1 because Cloud Scheduler puts its own token in Authorization. */
export function triggerRoutes({ context, wake }: Runtime): Required<ServicePart> {
  const { config, clock } = context;
  const authenticate = authenticator(config.apiKeys);
  const stopping = new AbortController();
  const calls = new InFlight();

  async function actorOf(request: Request): Promise<string> {
    const authorization = request.headers.get("authorization") ?? undefined;
    let caller: Caller;
    try {
      caller = authenticate(authorization);
    } catch (refusal) {
      // Keys first, so that they work while Google's signing keys are out of reach.
      if (await verifyGoogleCaller(config, request)) return "google";
      throw refusal;
    }
    if (OPERATORS.some((role) => role === caller.role)) return caller.name;
    await recordDenial(context, { actor: caller.name, action: "trigger", details: {} });
    throw forbidden(caller, OPERATORS);
  }

  const routes = new Hono().post("/triggers/:campaign", async (c) => {
    const actor = await actorOf(c.req.raw);
    const campaign = c.req.param("campaign");
    if (!Object.hasOwn(config.campaigns, campaign)) {
      throw new IchidoError("not_found", unknownCampaign(campaign, Object.keys(config.campaigns)));
    }
    const scheduledAt = c.req.header(TIME_HEADER);
    if (!scheduledAt)
      throw new IchidoError("usage", `Send the scheduled time as ${TIME_HEADER}; the period comes from it.`);

    const call = audited(
      context,
      { actor, action: "trigger", details: { campaign } },
      () => trigger(context, { campaign, scheduledAt, signal: stopping.signal }),
      ({ period, status }) => ({ period, status }),
    );
    try {
      return c.json(await calls.track(call));
    } finally {
      wake();
    }
  });

  return {
    routes,
    async stop() {
      // A caller may never try again, so a launch gets some of the drain time to finish in.
      const cancel = clock.after(config.drain / 2, () => stopping.abort());
      await calls.settled();
      cancel();
      stopping.abort();
    },
  };
}
