import { forEachMember } from "./members.js";
import { newCoupon } from "./message.js";
import { openWebhook } from "./webhook.js";

/** The ceiling: reads the audience and posts, storing nothing. */
export async function open(job) {
  const webhook = await openWebhook(job);
  const post = (member) => webhook.post(member, newCoupon(member));
  return { work: () => forEachMember(job.audience, job.inFlight, post), close: webhook.close };
}
