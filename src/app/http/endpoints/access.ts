import { z } from "zod";
import { type AuditPage, readAudit } from "../../../operations/audit/read-audit.ts";
import { AUDIT_OUTCOMES } from "../../../pipeline/ledger/audit-store.ts";
import { ROLES } from "../../config/api-keys.ts";
import { endpoint, OPERATORS } from "../api/endpoint.ts";
import { pageSize, time } from "../schemas/common.ts";

const auditPage = z.object({
  entries: z.array(
    z.object({
      id: z.string(),
      at: time,
      actor: z.string().describe("The key's name."),
      action: z.string(),
      details: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).optional()),
      outcome: z.enum(AUDIT_OUTCOMES),
    }),
  ),
  next: z.string().nullable().describe("The `before` of the next page."),
}) satisfies z.ZodType<AuditPage>;

export const accessEndpoints = [
  endpoint({
    name: "me",
    route: "GET /v1/me",
    summary: "The name and role of the key",
    roles: ROLES,
    result: z.object({ name: z.string(), role: z.enum(ROLES) }),
    run: async ({ caller }) => caller,
  }),
  endpoint({
    name: "readAudit",
    route: "GET /v1/audit",
    summary: "Who did what, newest first",
    roles: OPERATORS,
    query: z.strictObject({
      limit: pageSize,
      before: z
        .string()
        .regex(/^\d{1,18}$/, "give the `next` of the page before")
        .optional(),
    }),
    result: auditPage,
    run: ({ context, query }) => readAudit(context, query),
  }),
];
