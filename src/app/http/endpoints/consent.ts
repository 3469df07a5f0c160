import { z } from "zod";
import { addOptOut, type ConsentReport, removeOptOut } from "../../../operations/consent/consent.ts";
import { eraseMember, liftErasure } from "../../../operations/members/erase.ts";
import { endpoint } from "../api/endpoint.ts";
import { count, flag, note, text } from "../schemas/common.ts";
import { optOutSchema } from "../schemas/records.ts";

const channel = text.optional().describe("Default: every channel.");

const consent = z
  .object({
    memberId: z.string(),
    members: z.array(z.string()).describe("The known members that the id or address stood for."),
    note: z.string().nullable().describe("How it was understood, unless it was a known member's exact id."),
    changed: z.boolean(),
    optOuts: z.array(optOutSchema),
  })
  .meta({ id: "Consent" }) satisfies z.ZodType<ConsentReport>;

export const consentEndpoints = [
  endpoint({
    operation: addOptOut,
    route: "POST /v1/members/{member}/opt-outs",
    summary: "Stop marketing to a member",
    body: z.strictObject({ channel, reason: note }),
    result: consent,
    run: ({ context, path, body }) => addOptOut(context, { memberId: path.member, ...body, source: "API" }),
  }),
  endpoint({
    operation: removeOptOut,
    route: "DELETE /v1/members/{member}/opt-outs",
    summary: "Record that a member has agreed again",
    query: z.strictObject({
      channel,
      suppressed: flag.optional().describe("Instead, unblock addresses that providers reported dead."),
    }),
    result: consent,
    run: ({ context, path, query }) => removeOptOut(context, { memberId: path.member, ...query }),
  }),
  endpoint({
    operation: eraseMember,
    route: "POST /v1/members/{member}/erase",
    summary: 'Remove a member\'s personal data, keeping their opt-outs and "once"',
    result: z.object({
      memberId: z.string(),
      grants: count,
      rejectedRows: count,
      note: z.string().optional(),
    }),
    run: ({ context, path }) => eraseMember(context, { memberId: path.member }),
  }),
  endpoint({
    operation: liftErasure,
    route: "DELETE /v1/members/{member}/erase",
    summary: "Let an erased member be admitted and stored again",
    result: z.object({ memberId: z.string(), changed: z.boolean() }),
    run: ({ context, path }) => liftErasure(context, { memberId: path.member }),
  }),
];
