import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadProject } from "../../src/app/config/load.ts";
import { checkProject } from "../../src/operations/project/check.ts";

const guide = readFileSync(new URL("../../docs/google-cloud.md", import.meta.url), "utf8");

test("the guide's first project is valid, alone and with each later example", async () => {
  const examples = [...guide.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text));
  expect(examples).toHaveLength(4);
  for (const example of examples) {
    const project = await loadProject({ config: { ...examples[0], ...example } });
    expect(checkProject(project, Date.now())).toHaveLength(1);
  }
});
