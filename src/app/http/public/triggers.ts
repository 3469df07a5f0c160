import { Hono } from "hono";
import { verifyGoogleCaller } from "../../../adapters/google/oidc.ts";
import type { Actor } from "../../../operations/actor.ts";
import { trigger } from "../../../operations/schedules/trigger.ts";
import { IchidoError } from "../../../support/errors.ts";
import { InFlight } from "../../../support/in-flight.ts";
import type { Runtime, ServicePart } from "../../runtime.ts";
import { authenticator } from "../api/keys.ts";

const TIME_HEADER = "X-CloudScheduler-ScheduleTime";

/** `POST /triggers/{campaign}`. It is outside /v1 because Cloud Scheduler puts its own token in Authorization. */
export function triggerRoutes({ context, wake }: Runtime): Required<ServicePart> {
  const { config, clock } = context;
  const authenticate = authenticator(config.apiKeys);
  const stopping = new AbortController();
  const calls = new InFlight();

  async function actorOf(request: Request): Promise<Actor> {
    try {
      return authenticate(request.headers.get("authorization") ?? undefined);
    } catch (refusal) {
      // API keys are tried first, so that they work even while Google's signing keys cannot be fetched.
      if (await verifyGoogleCaller(config, request)) return { name: "google", role: "operator" };
      throw refusal;
    }
  }

  const routes = new Hono().post("/triggers/:campaign", async (c) => {
    const asCaller = { ...context, actor: await actorOf(c.req.raw) };
    const campaign = c.req.param("campaign");
    await trigger.authorize(asCaller, { campaign });
    const scheduledAt = c.req.header(TIME_HEADER);
    if (!scheduledAt)
      throw new IchidoError("usage", `Send the scheduled time as ${TIME_HEADER}; the period comes from it.`);

    const call = trigger(asCaller, { campaign, scheduledAt, signal: stopping.signal });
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
