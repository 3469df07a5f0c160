import { groupBy } from "../../../src/support/collections.ts";
import { entriesOf } from "../entries.js";
import { COOLDOWN_MS } from "./scenario.js";

/** Holds the ledger against the shop's and the provider's books. */
export async function brokenInSeries(world, books) {
  const entries = await entriesOf(world.ledger);
  const grants = entries.flatMap(({ grant, delivery }) => (delivery.message === 0 ? grant : []));
  const messageProblems = entries
    .filter(({ grant }) => grant.coupon)
    .flatMap((entry) => {
      const { id } = world.scenario.snapshot.messages[entry.delivery.message];
      const name = `${id} to ${entry.grant.member.member_id} for ${entry.grant.period}`;
      return [...stepProblems(world, books, entry)].map((problem) => `${name} ${problem}`);
    });
  return [...cooldownProblems(grants, books), ...messageProblems, ...world.witness.problems];
}

function* cooldownProblems(grants, { events }) {
  const byMember = groupBy(grants, ({ member }) => member.member_id);
  for (const { member_id, period } of events) {
    if (byMember.get(member_id)?.filter((grant) => grant.period === period).length !== 1)
      yield `${period} of ${member_id} does not have exactly one grant`;
  }
  for (const [memberId, own] of byMember) {
    const served = own.filter(({ coupon }) => coupon).map(({ admittedAt }) => admittedAt);
    served.sort((a, b) => a - b);
    if (served.some((at, index) => at - served[index - 1] < COOLDOWN_MS))
      yield `${memberId} got two coupons within the cooldown`;
    if (own.some(({ coupon, admittedAt }) => !coupon && !served.some((at) => at > admittedAt - COOLDOWN_MS)))
      yield `${memberId} was turned away, though no cooldown was running`;
  }
}

function* stepProblems({ scenario, provider }, books, { grant, delivery }) {
  const { grantId, message: position, channel, state, reason } = delivery;
  const { id, afterMs, unless } = scenario.snapshot.messages[position];
  const requests = provider.requests.filter(
    ({ code, body }) => code === grant.coupon.code && JSON.parse(body).body === id,
  );
  const received = requests.filter(({ delivered }) => delivered).length;
  const claims = books.claims.get(`${grantId} ${position}`) ?? [];
  const order = books.orders.findIndex(
    ({ memberId, placedAt }) => unless && memberId === grant.member.member_id && placedAt >= grant.admittedAt,
  );

  if (received > 1 && scenario.channels[channel].onUnknown !== "resend")
    yield `was received ${received} times`;
  if (state === "sent" && received === 0) yield "is lost: recorded as sent, never received";
  if (["failed", "skipped"].includes(state) && received > 0)
    yield `was received, but is recorded as ${state}`;
  if (state === "skipped" && (reason !== "ordered" || order < 0))
    yield `was skipped (${reason}) for no cause`;
  if (["pending", "sending", "cancelled"].includes(state)) yield `was left ${state}`;
  // A claim leads to one request at most.
  if (order >= 0 && requests.length > claims.filter(({ orders }) => orders <= order).length)
    yield "went, though it was claimed after an order";

  if (afterMs === undefined || claims.length === 0) return;
  const ends = Array.from({ length: position }, (_, earlier) => books.ends.get(`${grantId} ${earlier}`));
  if (!(claims[0].at >= Math.max(grant.admittedAt, ...ends) + afterMs)) yield "was claimed before its turn";
}
