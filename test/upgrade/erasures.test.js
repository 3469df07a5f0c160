import { expect, inject, onTestFinished, test, vi } from "vitest";
import { openIchido } from "../../src/index.ts";
import { lacks } from "../support/programs.js";
import { LEDGERS } from "./ledgers.js";
import * as after from "./releases/0.1.0/after.js";
import { launchOf } from "./releases/0.1.0/story.js";
import { startShop } from "./shop.js";

test.for(Object.keys(LEDGERS))(
  "a member whom 0.1.0 erased stays out of the %s ledger",
  async (kind, { skip }) => {
    skip(kind === "postgres" && lacks("initdb"));
    const shop = await startShop({
      version: "0.1.0",
      kind,
      time: after.TIME,
      postgresUrl: inject("postgresUrl"),
    });
    for (const [name, value] of Object.entries(shop.environment)) vi.stubEnv(name, value);
    await shop.restore();
    const ichido = await after.open(shop, openIchido);
    onTestFinished(async () => {
      await ichido.close();
      shop.close();
      vi.unstubAllEnvs();
    });

    const nextYear = { ...launchOf(shop, "birthday"), period: "2027", detach: true };
    expect(await ichido.send(nextYear)).toMatchObject({ admitted: 9, erased: 1 });
    await ichido.liftErasure({ memberId: "member-erased" });
    expect(await ichido.send(nextYear)).toMatchObject({ admitted: 1, erased: 0 });
  },
);
