import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { openIchido } from "../../src/index.ts";
import { lacks } from "../support/programs.js";
import { LEDGERS } from "./ledgers.js";
import { open, TIME } from "./releases/0.1.0/after.js";
import { startShop } from "./shop.js";

const KINDS = Object.keys(LEDGERS).filter((kind) => kind !== "postgres" || !lacks("initdb"));

test.for(KINDS)(
  "a %s project of 0.1.0 gets a lock on first use, and is not taken for a restore",
  async (kind) => {
    const shop = await startShop({ version: "0.1.0", kind, time: TIME, postgresUrl: inject("postgresUrl") });
    onTestFinished(shop.close);
    for (const [name, value] of Object.entries(shop.environment)) vi.stubEnv(name, value);
    await shop.restore();
    const ichido = await open(shop, openIchido);
    try {
      expect((await ichido.status({ campaign: "sale" })).restore).toBeNull();
    } finally {
      await ichido.close();
    }
    expect(parse(readFileSync(join(shop.folder, "ichido.lock"), "utf8"))).toEqual({
      ledgers: [{ installation: expect.any(String), kind }],
    });
  },
);
