import { z } from "zod";
import { RESOLUTIONS } from "../../../domain/deliveries/transitions.ts";
import { replay } from "../../../operations/deliveries/replay.ts";
import { resolve } from "../../../operations/deliveries/resolve.ts";
import { endpoint } from "../api/endpoint.ts";
import { filter, selectionOf } from "../schemas/selection.ts";
import { revisionSchema } from "../schemas/status.ts";

export const recoveryEndpoints = [
  endpoint({
    operation: replay,
    route: "POST /v1/campaigns/{campaign}/replay",
    summary: "Queue failed deliveries again, with today's text",
    body: filter.extend({ cancelled: z.boolean().optional().describe("Replay cancelled ones instead.") }),
    result: revisionSchema,
    run: ({ context, path, body, wake }) =>
      replay(context, { ...selectionOf(path, body), cancelled: body.cancelled, detach: true }).finally(wake),
  }),
  endpoint({
    operation: resolve,
    route: "POST /v1/campaigns/{campaign}/resolve",
    summary: "Decide deliveries whose outcome is unknown",
    body: filter
      .extend({
        as: z.enum(RESOLUTIONS).describe("`resend` risks a duplicate."),
        all: z.boolean().optional().describe("Needed when no member is named."),
      })
      .refine(({ member, all }) => member !== undefined || all, 'name a "member", or set "all" to true'),
    result: revisionSchema,
    run: ({ context, path, body: { as, all, ...body }, wake }) =>
      resolve(context, { ...selectionOf(path, body), as, all, detach: true }).finally(wake),
  }),
];
