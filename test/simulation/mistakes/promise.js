import { entriesOf } from "../entries.js";

/** Judges by real people and the provider's books, whatever ids and names the ledger has for them. */
export async function brokenPromises({ ledger, provider, scenario, witness }, diary) {
  const entries = await entriesOf(ledger);
  const personal = scenario.people.flatMap((person) => {
    const facts = {
      layout: scenario.layout,
      requests: provider.requests.filter(({ memberId }) => person.ids.includes(memberId)),
      entries: entries.filter(({ grant }) => person.ids.includes(grant.member.member_id)),
      refusals: diary.refusals.filter((refusal) => refusal.person === person),
    };
    return [...once(facts), ...no(facts), ...notStranded(facts)].map(
      (problem) => `${person.ids[0]} ${problem}`,
    );
  });
  return [...personal, ...standstillProblems(provider, diary), ...diary.problems, ...witness.problems];
}

/** For each of the campaign's messages, the provider's channels that may carry it. */
const messagesOf = (layout) => (layout === "a fallback" ? [["mail", "push"]] : [["push"], ["mail"]]);
const receivedOn = (channels, requests) =>
  requests.filter(({ channel, delivered }) => delivered && channels.includes(channel));

function* once({ layout, requests, entries }) {
  const grants = entries.filter(({ delivery }) => delivery.message === 0);
  if (grants.length > 1) yield `has ${grants.length} grants`;

  const codes = new Set(
    [...requests, ...grants.flatMap(({ grant }) => grant.coupon ?? [])].map(({ code }) => code),
  );
  if (codes.size > 1) yield `has ${codes.size} coupons`;
  for (const channels of messagesOf(layout)) {
    const { length } = receivedOn(channels, requests);
    if (length > 1) yield `received a message ${length} times on ${channels.join(" and ")}`;
  }
}

/** A message that a worker had already claimed may still go. */
function* no({ requests, entries, refusals }) {
  for (const { kind, channel, at } of refusals) {
    if (
      requests.some((request) => request.channel === (channel ?? request.channel) && request.claimedAt > at)
    )
      yield `was sent to after an ${kind}`;
    if (kind === "erasure" && entries.some(({ grant }) => grant.member.email))
      yield "has a stored address after an erasure";
  }
}

/** A message that did not arrive must have been refused, or be one that may have gone and so is left to a person. */
function* notStranded({ layout, requests, entries, refusals }) {
  for (const [message, channels] of messagesOf(layout).entries()) {
    if (receivedOn(channels, requests).length > 0) continue;
    if (refusals.some(({ channel }) => channel === undefined || channels.includes(channel))) continue;
    const { state = "without a grant", reason } =
      entries.find(({ delivery }) => delivery.message === message)?.delivery ?? {};
    if (state !== "unknown" && reason !== "imported")
      yield `is stranded on ${channels.join(" and ")}: ${state}, ${reason}`;
  }
}

function* standstillProblems({ requests }, { standstills }) {
  for (const { from, until, grew } of standstills) {
    if (grew) yield "a member was admitted between a restore and its acceptance";
    if (requests.some(({ claimedAt }) => claimedAt > from && claimedAt <= until))
      yield "a message was sent between a restore and its acceptance";
  }
}
