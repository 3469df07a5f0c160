import { expect, inject, onTestFinished, test, vi } from "vitest";
import { openContext } from "../../src/app/open-context.ts";
import { Renderer } from "../../src/domain/campaigns/renderer.ts";
import { lacks } from "../support/programs.js";
import { LEDGERS } from "./ledgers.js";
import * as after from "./releases/0.1.0/after.js";
import { startShop } from "./shop.js";

test.for(Object.keys(LEDGERS))(
  "on the %s ledger of 0.1.0, reminders count and snapshots keep their text",
  async (kind, { skip }) => {
    skip(kind === "postgres" && lacks("initdb"));
    const shop = await startShop({
      version: "0.1.0",
      kind,
      time: after.TIME,
      postgresUrl: inject("postgresUrl"),
    });
    onTestFinished(() => {
      shop.close();
      vi.unstubAllEnvs();
    });
    for (const [name, value] of Object.entries(shop.environment)) vi.stubEnv(name, value);
    await shop.restore();
    const { ledger, config } = await after.open(shop, openContext);
    onTestFinished(() => ledger.close());

    const open = { campaign: "imported", now: shop.clock.now() };
    const holds = async (which) => (await ledger.coupons.openOf(which, ["member-imported"])).size;
    expect(await holds(open)).toBe(1);
    expect(await holds({ ...open, unremindedBy: { campaign: "reminder" } })).toBe(0);

    const snapshot = await ledger.campaigns.snapshot((await ledger.coupons.find("OLD1234")).snapshotId);
    const content = { body: "{% if vip %}VIP {% endif %}https://s.example/?n={{ name }}" };
    const grant = { member: { member_id: "m1", vip: "FALSE", name: "A&B" }, period: "ever", coupon: null };
    const step = { ...snapshot.messages[0].steps[0], content };
    const { payload } = new Renderer(snapshot, config.channelTypes).render(step, grant);
    expect(JSON.stringify(payload)).toContain("VIP https://s.example/?n=A&B");
  },
);
