import { totalsOf } from "../../src/operations/campaigns/status.ts";
import { entriesOf } from "./entries.js";
import { CAMPAIGN, LONG_WINDOW_MS } from "./scenario.js";

const distinct = (items, pick) => new Set(items.map(pick)).size;
/** The member, and fewer others than it takes to suspect the channel. */
const MOST_ALSO_REFUSED = 5;
const UNCLEAR_ANSWERS = [408, "bare 503", "timeout", "ECONNRESET", 500];

/** Holds the ledger against the provider's books, and lists each way in which the promise is broken. */
export async function brokenPromises(world, members) {
  const entries = await entriesOf(world.ledger);
  return [
    ...couponProblems(world, entries, members),
    ...entries.flatMap((entry) => {
      const { member_id } = entry.grant.member;
      return [...messageProblems(world, entry)].map(
        (each) => `${member_id} on ${entry.delivery.channel} ${each}`,
      );
    }),
    ...unknownProblems(world, entries),
    ...world.witness.problems,
    ...(await bookProblems(world, entries, members)),
  ];
}

function* couponProblems({ scenario, provider }, entries, members) {
  for (const memberId of members) {
    const own = entries.filter(({ grant }) => grant.member.member_id === memberId);
    const grants = own.length / scenario.snapshot.messages.length;
    if (grants !== 1) yield `${memberId} has ${grants} coupons`;
  }
  if (distinct(entries, ({ grant }) => grant.coupon.code) !== members.size)
    yield "codes and members differ in number";
  if (
    distinct(provider.requests, ({ key }) => key) !==
    distinct(provider.requests, (r) => r.channel + r.memberId)
  )
    yield "keys and messages differ in number";
  const batches = provider.requests.flatMap(({ batch }) => batch ?? []);
  if (distinct(batches, ({ key }) => key) !== distinct(batches, ({ key, body }) => key + body))
    yield "a batch was repeated with another body";
}

/** Two outages with an acceptance between them look like a rule against one member, until many others fail too. */
function seemedForbidden(provider, requests) {
  const refusals = requests.filter(({ answer }) => answer === 401);
  const all = provider.requests.filter(({ channel }) => channel === refusals[0]?.channel);
  const between = all.slice(all.indexOf(refusals[0]), all.indexOf(refusals.at(-1)));
  const acceptedAt = between.findLastIndex(({ answer }) => answer === 202);
  return (
    acceptedAt >= 0 &&
    distinct(between.slice(acceptedAt + 1), ({ memberId }) => memberId) <= MOST_ALSO_REFUSED
  );
}

function* messageProblems({ scenario, provider }, { grant, delivery }) {
  const { channel, state, reason } = delivery;
  const { dedupesFor, onUnknown } = scenario.channels[channel];
  const theirs = provider.requests.filter(({ memberId }) => memberId === grant.member.member_id);
  const requests = theirs.filter((request) => request.channel === channel);
  const received = requests.filter(({ delivered }) => delivered).length;
  const answered = (...answers) => requests.some(({ answer }) => answers.includes(answer));

  if (received > 1 && onUnknown !== "resend") yield `was received ${received} times`;
  if (scenario.layout === "a fallback" && theirs.some((each) => each.channel !== channel && each.delivered))
    yield "was also received on the other channel of its chain";
  if (distinct(requests, ({ key, body }) => key + body) > 1) yield "was repeated with another key or body";
  if (requests.some(({ code }) => code !== grant.coupon.code))
    yield "carried a code that is not the ledger's";

  if (state === "sent") {
    if (received === 0) yield "is lost: recorded as sent, never received";
  } else if (state === "failed") {
    if (received > 0) yield "was received, but is recorded as failed";
    if (!answered(400, 503) && !seemedForbidden(provider, requests))
      yield "failed, though the provider never refused it";
  } else if (state === "unknown") {
    const unclear = answered(...UNCLEAR_ANSWERS) || requests.some(({ readInTime }) => !readInTime);
    if (reason === "no_answer" && !unclear) yield "is unknown, though every answer was clear";
    const ranOut = reason === "window_passed" && dedupesFor < LONG_WINDOW_MS;
    const avoidable = ["worker_lost", "window_passed", "batch_changed"].includes(reason) && !ranOut;
    if ((dedupesFor || onUnknown) && avoidable)
      yield `is unknown (${reason}), though it could have been repeated`;
  } else {
    yield `was left ${state}`;
  }
}

function* unknownProblems({ scenario, witness }, entries) {
  for (const [channel, { concurrency, batch = 1 }] of Object.entries(scenario.channels)) {
    const culprits = entries
      .filter(({ delivery }) => delivery.channel === channel && delivery.reason === "worker_lost")
      .map(({ delivery }) => witness.culprit(delivery));
    for (const culprit of new Set(culprits)) {
      const count = culprits.filter((each) => each === culprit).length;
      if (!culprit) yield `${count} on ${channel} are unknown, though their worker stopped cleanly`;
      else if (count > concurrency * batch)
        yield `one crash left ${count} unknown on ${channel}, above ${concurrency * batch}`;
    }
  }
}

async function bookProblems({ ledger }, entries, members) {
  const { coupons, deliveries } = totalsOf(await ledger.records.count(CAMPAIGN));
  const runs = await ledger.grants.runs(CAMPAIGN);
  const listed = (state) => entries.filter(({ delivery }) => delivery.state === state).length;
  return [
    coupons !== members.size && `the ledger counts ${coupons} coupons for ${members.size} members`,
    Object.entries(deliveries).some(([state, count]) => count !== listed(state)) &&
      "counts and entries differ",
    entries.some(({ delivery }) => delivery.state !== "sent" && !delivery.reason) && "a reason is missing",
    (runs.length !== 1 || runs[0].sealedAt === null) && "there is not exactly one run, sealed",
  ].filter(Boolean);
}
