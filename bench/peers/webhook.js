import { Pool } from "undici";
import { batchBody, webhookBody } from "./message.js";

const JSON_HEADERS = { "content-type": "application/json" };

/** undici's fastest interface. */
function undiciClient({ url, inFlight }) {
  const pool = new Pool(url, { connections: inFlight });
  const post = (headers, body) =>
    new Promise((resolve, reject) => {
      pool.dispatch(
        { method: "POST", path: "/send", headers, body },
        {
          onConnect() {},
          onHeaders(status) {
            if (status !== 200) reject(new Error(`The sink answered ${status}`));
            return true;
          },
          onData: () => true,
          onComplete: resolve,
          onError: reject,
        },
      );
    });
  return { post, close: () => pool.close() };
}

export async function openWebhook(job) {
  const { post, close } = job.pipelined
    ? await (await import("./pipelined-client.js")).pipelinedClient(job)
    : undiciClient(job);
  return {
    post: (member, coupon) =>
      post(
        { "content-type": "application/json", "idempotency-key": coupon.key },
        webhookBody(member, coupon),
      ),
    postMany: (members, coupons) => post(JSON_HEADERS, batchBody(members, coupons)),
    close,
  };
}
