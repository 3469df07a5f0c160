import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { maintenanceOf } from "../../src/operations/maintenance.ts";
import { maintain } from "../../src/pipeline/maintain/maintain.ts";
import { COUPON, DAY, ids, message, openShop } from "../safety/shop.js";
import { dump, firestoreWithBackups } from "../support/backups.js";
import { lacks } from "../support/programs.js";
import { scratchDatabase } from "../support/scratch.js";
import { SALE, sending, shopOn } from "./ledger-shop.js";

test("the audience mends a member whose fields retention has dropped, after another message was sent", async () => {
  const messages = [message("mail"), message("sms")];
  const shop = await openShop({ retention: "1d", campaigns: { sale: { messages } } });
  const aoi = { member_id: "m1", email: "aoi@example.com" };
  await shop.send([aoi]);
  shop.clock.skip(2 * DAY);
  await maintain(maintenanceOf(await shop.context()));

  expect(await shop.send([{ ...aoi, phone: "+819012345678" }])).toMatchObject({ mended: 1 });
  expect([shop.mail.sent.length, shop.sms.sent.length]).toEqual([1, 1]);
});

const LEDGERS = {
  async PostgreSQL() {
    const database = await scratchDatabase();
    return { ledger: { database }, backUp: () => dump(database) };
  },
  async Firestore() {
    const { settings, backUp } = await firestoreWithBackups();
    return { ledger: { firestore: settings }, backUp };
  },
};

describe.for(Object.keys(LEDGERS))("members who were mended after the backup, on %s", (name) => {
  test.skipIf(name === "PostgreSQL" && lacks("pg_dump"))(
    "keep their coupons and are not told again, once the old ledger's export is imported",
    async () => {
      const { ledger, backUp } = await LEDGERS[name]();
      const shop = shopOn(ledger);
      const laptop = shop.machine();
      const offering = (terms) => ({
        ...ledger,
        campaigns: { sale: { once: "ever", coupon: { ...COUPON, ...terms }, messages: [message("mail")] } },
      });
      const blank = (id) => ({ member_id: id });
      // m2 and m3 have no address, and the others do not fit in the budget.
      await laptop.run(
        sending(["m1", blank("m2"), blank("m3"), "m4", "m5", "m6"]),
        offering({ budget: 1500 }),
      );
      const restore = await backUp();

      const cheaper = offering({ amount: 300 });
      const seen = async (ichido) => ({
        report: await ichido.report(SALE),
        wallets: await Promise.all(ids(6).map((memberId) => ichido.wallet({ memberId }))),
      });
      const file = join(laptop.folder, "export.jsonl");
      const before = await laptop.run(async (ichido) => {
        await ichido.sendTo(["m2", "m4", "m5", blank("m6")]);
        await ichido.replay({ ...SALE, reason: "no_address", reprice: true });
        const [{ code: used }] = await ichido.wallet({ memberId: "m4" });
        await ichido.redeemCoupon({ code: used, orderId: "A", subtotal: 1000 });
        await ichido.reissueCoupon({ code: (await ichido.wallet({ memberId: "m5" }))[0].code });
        for await (const rows of ichido.export(SALE))
          appendFileSync(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
        return seen(ichido);
      }, cheaper);
      expect(shop.told()).toEqual(["m1", "m2", "m4", "m5"]);
      await restore();

      await laptop.run(async (ichido) => {
        expect(await ichido.restore()).not.toBeNull();
        expect(await ichido.importGrants({ ...SALE, file })).toMatchObject({ imported: 4, alreadyKnown: 2 });
        expect(await ichido.importGrants({ ...SALE, file })).toMatchObject({ imported: 0 });
        expect(await seen(ichido)).toEqual(before);
        await ichido.acceptRestore();
        await ichido.resume(SALE);
        await ichido.sendTo(ids(6));
        await ichido.replay({ ...SALE, reason: "no_address", keepTerms: true });
      }, cheaper);
      expect(shop.told()).toEqual(ids(6));
    },
  );
});
