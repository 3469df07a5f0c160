import { openCouponTable } from "./coupon-table.js";
import { newCoupon } from "./message.js";
import { openWebhook } from "./webhook.js";

const slices = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));

/** Ends the process. A queue would catch the error and retry, and the benchmark would time that. */
export function crash(error) {
  console.error(error);
  process.exit(1);
}

/**
 * The handlers that all the peers share. Both are idempotent: a job that runs again reuses its coupon
 * and key, and skips whoever is marked as sent. `finished` resolves when everyone is.
 */
export async function openSender(job) {
  const table = await openCouponTable(job.database);
  const webhook = await openWebhook(job);

  let unsent = job.members;
  let countSent;
  const finished = new Promise((resolve) => {
    countSent = (count) => {
      unsent -= count;
      if (unsent === 0) resolve();
    };
  });
  countSent(await table.countSent());

  async function sendOne(member) {
    let coupon = await table.find(member.member_id);
    if (coupon?.sent_at) return;
    if (!coupon) {
      coupon = newCoupon(member);
      await table.insert(member.member_id, coupon);
    }
    await webhook.post(member, coupon);
    await table.markSent(member.member_id);
    countSent(1);
  }

  async function sendMany(members) {
    const ids = members.map((member) => member.member_id);
    let coupons = members.map(newCoupon);
    if (!(await table.insertMany(ids, coupons))) {
      const stored = new Map((await table.findMany(ids)).map((row) => [row.member_id, row]));
      coupons = ids.map((id) => stored.get(id));
    }
    const due = [...members.keys()].filter((i) => !coupons[i].sent_at);
    const postMany = (some) =>
      webhook.postMany(
        some.map((i) => members[i]),
        some.map((i) => coupons[i]),
      );
    await Promise.all(
      job.perRequest
        ? slices(due, job.perRequest).map(postMany)
        : due.map((i) => webhook.post(members[i], coupons[i])),
    );
    await table.markManySent(due.map((i) => ids[i]));
    countSent(due.length);
  }

  return {
    sendOne: (member) => sendOne(member).catch(crash),
    sendMany: (members) => sendMany(members).catch(crash),
    finished,
    close: () => Promise.all([table.close(), webhook.close()]),
  };
}
