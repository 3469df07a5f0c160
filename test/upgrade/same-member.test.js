import { describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { openIchido } from "../../src/index.ts";
import { lacks } from "../support/programs.js";
import { LEDGERS } from "./ledgers.js";
import * as after from "./releases/0.1.0/after.js";
import { WELCOME } from "./releases/0.1.0/story.js";
import { startShop } from "./shop.js";

describe.for(Object.keys(LEDGERS))("members in the %s ledger of 0.1.0", (kind) => {
  test.skipIf(kind === "postgres" && lacks("initdb"))("are found by a damaged id or an address", async () => {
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

    expect(await ichido.submit([{ ...WELCOME, member_id: "MEMBER-NEW", code: "W-2" }])).toEqual([
      { status: "rejected", reason: expect.stringContaining('looks like "member-new"') },
    ]);
    for (const memberId of ["Ｍember－sent", "SENT@example.com", "+81 90-1234-5611", "token-11"])
      expect((await ichido.explain({ memberId })).memberId).toBe("member-sent");

    await ichido.submit([{ ...WELCOME, period: "signup-2", member_id: "Member-Unsubscribed", code: "W-3" }]);
    expect(await ichido.explain({ memberId: "Member-Unsubscribed" })).toMatchObject({
      memberId: "Member-Unsubscribed",
      optOuts: [{ source: "unsubscribe link" }],
    });
  });
});
