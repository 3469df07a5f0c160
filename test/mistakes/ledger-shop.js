import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { newLedger, openIchido } from "../../src/index.ts";
import { recordingChannel } from "../../src/tools/testing/index.ts";
import { audienceOf, COUPON, message } from "../safety/shop.js";
import { quiet } from "../support/project.js";
import { scratchFolder } from "../support/scratch.js";
import { API_KEYS } from "../support/service.js";

export const SALE = { campaign: "sale" };
export const refusal = (text) => ({ kind: "config", message: expect.stringContaining(text) });

/** A shop whose machines share one mail provider. `ledger` is the config's `database` or `firestore` key. */
export function shopOn(ledger, campaign) {
  const mail = recordingChannel({ name: "mail", address: "email" });
  const shop = {
    mail,
    told: () => mail.sent.map(({ member_id }) => member_id).sort(),
    /** A project folder. Each `open` is a process in it, which may have another config. */
    machine(folder = scratchFolder()) {
      const optionsOf = (settings = ledger, more = {}) => ({
        config: {
          timezone: "Asia/Tokyo",
          apiKeys: API_KEYS,
          channels: { mail: { type: "mail" } },
          campaigns: { sale: { once: "ever", coupon: COUPON, messages: [message("mail")], ...campaign } },
          ...settings,
        },
        folder,
        channelTypes: [mail],
        logger: quiet,
        ...more,
      });
      async function open(settings, more) {
        const ichido = await openIchido(optionsOf(settings, more));
        onTestFinished(() => ichido.close());
        return Object.assign(ichido, {
          sendTo: (ids, request) => ichido.send({ ...SALE, audience: audienceOf(ids), ...request }),
          restore: async () => (await ichido.status(SALE)).restore,
        });
      }
      return {
        folder,
        lock: join(folder, "ichido.lock"),
        state: join(folder, ".ichido"),
        open,
        newLedger: (settings, more) => newLedger(optionsOf(settings, more)),
        /** A process that ends after `work`, as a command does. */
        async run(work, settings, more) {
          const ichido = await open(settings, more);
          try {
            return await work(ichido);
          } finally {
            await ichido.close();
          }
        },
      };
    },
  };
  return shop;
}

export const sending = (ids, request) => (ichido) => ichido.sendTo(ids, request);
export const evidence = async (ichido) => (await ichido.restore())?.evidence ?? null;
