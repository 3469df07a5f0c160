import { z } from "zod";
import { ROLES } from "../../operations/actor.ts";
import { identifier } from "../../support/schema.ts";

const KEY_HINT = "write the key in quotes, in ASCII without spaces; `openssl rand -hex 32` makes a good one";

const apiKey = z.strictObject({
  name: identifier.describe("Who holds it. The audit log shows this name."),
  // A secret mounted from a file often ends in a line break, which no client could send.
  key: z
    .string(KEY_HINT)
    .trim()
    .regex(/^[!-~]+$/, KEY_HINT),
  role: z.enum(ROLES),
});

export type ApiKey = z.output<typeof apiKey>;

export const serviceKeys = {
  apiKeys: z
    .array(apiKey)
    .superRefine((keys, context) => {
      keys.forEach(({ key }, index) => {
        const first = keys.findIndex((other) => other.key === key);
        if (first === index) return;
        const message = `"${keys[first]?.name}" has the same key; give each entry its own`;
        context.addIssue({ code: "custom", path: [index, "key"], message, input: undefined });
      });
    })
    .default([])
    .describe("Who may call the HTTP API. `serve` needs at least one."),
};
