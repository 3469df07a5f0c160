import { z } from "zod";
import { cancel, pause, resume } from "../../../operations/brakes/brakes.ts";
import { endpoint, OPERATORS } from "../api/endpoint.ts";
import { note, period, text } from "../schemas/common.ts";
import { cancellationSchema } from "../schemas/status.ts";

const change = z.object({ changed: z.boolean() });

export const brakeEndpoints = [
  endpoint({
    name: "pause",
    route: "POST /v1/campaigns/{campaign}/pause",
    summary: "Stop sending a campaign, on every worker",
    roles: OPERATORS,
    body: z.strictObject({ reason: note }),
    result: change,
    audit: { result: (result) => result },
    run: ({ context, path, body }) => pause(context, { ...path, ...body }),
  }),
  endpoint({
    name: "resume",
    route: "POST /v1/campaigns/{campaign}/resume",
    summary: "Let a paused campaign go on",
    roles: OPERATORS,
    result: change,
    audit: { result: (result) => result },
    run: ({ context, path, wake }) => resume(context, path).finally(wake),
  }),
  endpoint({
    name: "cancel",
    route: "POST /v1/campaigns/{campaign}/cancel",
    summary: "Drop what a campaign has not yet sent; answers once nothing of it is in flight",
    roles: OPERATORS,
    body: z.strictObject({
      period,
      void: z
        .union([z.boolean(), text])
        .optional()
        .describe(
          'Also void unused coupons: those of the run with this id, or "all". `true` is refused unless it is plain which are meant.',
        ),
      reason: note,
    }),
    result: cancellationSchema,
    audit: {
      request: ({ body }) => ({ period: body.period, void: body.void }),
      result: ({ cancelled, voided }) => ({ cancelled, voided }),
    },
    run: ({ context, path, body: { void: voidCoupons, ...body } }) =>
      cancel(context, { ...path, ...body, voidCoupons }),
  }),
];
