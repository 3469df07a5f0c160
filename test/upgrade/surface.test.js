import { describe, expect, inject, test } from "vitest";
import { lacks } from "../support/programs.js";
import { readJson, VERSIONS } from "./shop.js";
import { lost } from "./surface/facts.js";
import { packageAt } from "./surface/package.js";
import { PARTS } from "./surface/parts.js";

const built = packageAt(".");

describe.concurrent.for(VERSIONS)("what %s offered", (version) => {
  for (const [part, released] of Object.entries(readJson(version, "surface.json"))) {
    const { read, needsPostgres } = PARTS[part];
    test.skipIf(needsPostgres && lacks("initdb"))(`its ${part} are still there`, async () => {
      const today = await read({ built, version, released, postgresUrl: inject("postgresUrl") });
      expect(lost(released, today)).toEqual([]);
    });
  }
});
