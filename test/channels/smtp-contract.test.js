import { it } from "vitest";
import { smtp } from "../../src/adapters/channels/smtp/smtp.ts";
import { channelContract } from "../../src/tools/testing/index.ts";
import { freePort } from "../support/programs.js";
import { refusal, startSmtpServer } from "../support/smtp-server.js";

async function start(behaviour) {
  const handlers = {
    throttle: { afterMail: (reply) => reply(refusal("454 Maximum sending rate exceeded")) },
    refuse: { onRcptTo: ({ address }, _, reply) => reply(refusal(`550 5.1.1 <${address}>: User unknown`)) },
    "lose-reply": { afterMail: () => server.hangUp() },
    "reply-slowly": { afterMail: () => {} },
  };
  const server = await startSmtpServer(handlers[behaviour]);
  const url = behaviour === "refuse-connection" ? `smtp://127.0.0.1:${await freePort()}` : server.url;
  return {
    settings: { url, from: "Example Shop <news@shop.example>" },
    received: () => server.mails.map(({ raw }) => ({ body: raw })),
    close: server.close,
  };
}

const content = { subject: "A gift", body: "{{ coupon.code }}" };
for (const { name, run } of channelContract({ type: smtp, content, start })) it(name, run);
