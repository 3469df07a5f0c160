import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadConfig } from "../../src/app/config/load.ts";
import { check } from "../../src/operations/campaigns/check.ts";

const guide = readFileSync(new URL("../../docs/google-cloud.md", import.meta.url), "utf8");

test("the guide's first project is valid, alone and with each later example", async () => {
  const examples = [...guide.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text));
  expect(examples).toHaveLength(4);
  for (const example of examples) {
    const config = await loadConfig({ config: { ...examples[0], ...example } });
    expect(check(config, Date.now())).toHaveLength(1);
  }
});
