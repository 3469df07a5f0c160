import { z } from "zod";
import { ROLES } from "../../operations/actor.ts";
import type { Config } from "../../operations/context.ts";
import { configError } from "../../support/problems.ts";
import { identifier } from "../../support/schema.ts";

const MIN_KEY_LENGTH = 16;
const HOW_TO_MAKE = "`openssl rand -hex 32` makes a good one";
const KEY_HINT = `write the key in quotes, in ASCII without spaces; ${HOW_TO_MAKE}`;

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

/** This is not in the schema, because a short key must not stop a command that takes none, such as `pause`. */
export function checkKeyLengths({ apiKeys, locate }: Pick<Config, "apiKeys" | "locate">): void {
  const problems = apiKeys.flatMap(({ name, key }, index) => {
    if (key.length >= MIN_KEY_LENGTH) return [];
    const message = `the key of "${name}" could be guessed; use at least ${MIN_KEY_LENGTH} characters; ${HOW_TO_MAKE}`;
    return [{ path: ["apiKeys", index, "key"], message }];
  });
  if (problems.length > 0) throw configError(problems, locate);
}
