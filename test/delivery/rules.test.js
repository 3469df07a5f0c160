import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { afterRequest } from "../../src/domain/deliveries/batches.ts";
import { Breaker } from "../../src/domain/deliveries/breaker.ts";
import { idempotencyKey } from "../../src/domain/deliveries/idempotency-key.ts";
import { observeRequest } from "../../src/domain/deliveries/observe-request.ts";
import { exponentialBackoff } from "../../src/domain/deliveries/retry-policy.ts";
import * as transitions from "../../src/domain/deliveries/transitions.ts";
import { Pacer } from "../../src/pipeline/deliver/pacer.ts";
import { ACCEPTED, REJECTED, UNAVAILABLE, UNKNOWN } from "./pipeline.js";
import { busiestWindow } from "./windows.js";

const HOUR = 3_600_000;
const retry = (cause, retryAfterMs) => ({ kind: "retry", cause, detail: cause, retryAfterMs });

const policyOf = (fields) => ({
  retry: exponentialBackoff({ attempts: 3, minBackoff: 1000, maxBackoff: 60_000 }, () => 0),
  timeoutMs: 10_000,
  dedupeWindowMs: 0,
  receiver: `account ${Number.MAX_SAFE_INTEGER}`,
  onUnknown: "hold",
  ...fields,
});

const deliveryOf = (fields) => ({
  grantId: "1",
  message: 0,
  snapshotId: "1",
  channel: "first",
  state: "pending",
  attempts: 0,
  dueAt: null,
  uncertainSince: null,
  uncertainReceiver: null,
  reason: null,
  detail: null,
  providerId: null,
  ...fields,
});

describe("transitions", () => {
  test("no run of outcomes and crashes sends twice, or calls a message unsent that may have arrived", () => {
    const turns = fc.array(
      fc.record({
        outcome: fc.constantFrom(ACCEPTED, REJECTED, UNAVAILABLE, UNKNOWN, "crash", "release"),
        counts: fc.boolean(),
        waitMs: fc.constantFrom(0, 1000, HOUR / 2, HOUR - 5000),
      }),
      { maxLength: 12 },
    );
    const property = fc.property(turns, fc.constantFrom(0, HOUR), (script, dedupeWindowMs) => {
      const policy = policyOf({ dedupeWindowMs });
      let delivery = deliveryOf();
      let now = 0;
      let doubt;
      for (const { outcome, counts, waitMs } of script) {
        now = Math.max(now, delivery.dueAt ?? 0) + waitMs;
        if (delivery.state !== "pending" || transitions.reasonNotToRepeat(delivery, policy, now)) break;
        if (doubt) {
          expect(delivery.channel).toBe(doubt.channel);
          expect(now + policy.timeoutMs).toBeLessThan(doubt.since + dedupeWindowMs);
        }
        if (outcome === UNKNOWN || outcome === "crash") doubt ??= { channel: delivery.channel, since: now };

        const fallback = delivery.channel === "first" ? "second" : undefined;
        const claim = { claimedAt: now, repeatable: transitions.repeatsUnknown(policy) };
        if (outcome === "release") delivery = transitions.release(delivery);
        else if (outcome === "crash") delivery = transitions.afterLostWorker(delivery, claim);
        else
          delivery = transitions.afterAttempt(
            delivery,
            { outcome, startedAt: now, counts, fallback },
            policy,
            now,
          );

        const open = ["pending", doubt ? "unknown" : "failed"];
        expect(outcome === ACCEPTED ? ["sent"] : open).toContain(delivery.state);
        if (delivery.state === "failed" || delivery.state === "unknown")
          expect(delivery.reason).not.toBeNull();
      }
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });

  const after = (delivery, outcome, counts = true) =>
    transitions.afterAttempt(deliveryOf(delivery), { outcome, startedAt: 0, counts }, policyOf(), 0);

  test("only attempts that count bring a delivery nearer to the dead letters", () => {
    expect(after({ attempts: 2 }, UNAVAILABLE, false)).toMatchObject({ state: "pending", attempts: 2 });
    expect(after({ attempts: 2 }, UNAVAILABLE)).toMatchObject({
      state: "failed",
      reason: "attempts_used_up",
    });
  });

  test("Retry-After is obeyed for up to a day", () => {
    expect(after({}, retry("throttled", HOUR)).dueAt).toBe(HOUR);
    expect(after({}, retry("throttled", 9999 * HOUR)).dueAt).toBe(24 * HOUR);
  });

  test("a window that runs from the first request survives refusals and a lost worker", () => {
    const policy = policyOf({ dedupeWindowMs: 24 * HOUR, dedupesFromFirstRequest: true });
    const refuse = (delivery, at) =>
      transitions.afterAttempt(delivery, { outcome: retry("throttled"), startedAt: at }, policy, at);
    const claim = { claimedAt: 23 * HOUR, repeatable: true, receiver: policy.receiver };
    const lost = transitions.afterLostWorker(refuse(refuse(deliveryOf(), 0), 9 * HOUR), claim);
    expect(transitions.reasonNotToRepeat(lost, policy, 23.5 * HOUR)).toBeNull();
    expect(transitions.reasonNotToRepeat(lost, policy, 24 * HOUR)).toBe("window_passed");
  });

  test("a provider's text cannot flood the ledger or steer a terminal", () => {
    const { detail } = after({}, { kind: "rejected", detail: `a\0b\x1b[2J\n${"x".repeat(9999)}` });
    expect(detail).toMatch(/^a b \[2J x{1,500}$/);
  });

  test("a replay takes today's text, unless the message may have arrived", () => {
    const today = { snapshotId: "2", channel: "second" };
    const failed = after({}, REJECTED);
    const writtenOff = transitions.resolve(after({}, UNKNOWN), "failed");
    expect(transitions.restart(failed, today, "replayed")).toMatchObject({
      state: "pending",
      attempts: 0,
      ...today,
    });
    expect(transitions.restart(writtenOff, today, "replayed")).toMatchObject({
      state: "pending",
      snapshotId: "1",
      channel: "first",
    });
  });
});

describe("backoff", () => {
  test("doubles up to its limit, with jitter", () => {
    const waits = (random) => {
      const policy = exponentialBackoff({ attempts: 8, minBackoff: 1000, maxBackoff: 10_000 }, () => random);
      return [1, 2, 3, 4, 1000].map((failures) => policy.delayMs(failures));
    };
    expect(waits(0)).toEqual([1000, 1500, 3000, 5000, 5000]);
    expect(waits(0.999_999)).toEqual([1500, 3000, 6000, 10_000, 10_000]);
  });

  test("stays within its limits unless the provider asks for longer", () => {
    const ms = fc.integer({ min: 1, max: HOUR });
    const property = fc.property(
      ms,
      fc.nat(HOUR),
      fc.nat(5000),
      fc.nat(999),
      ms,
      (min, span, failures, jitter, asked) => {
        const policy = exponentialBackoff(
          { attempts: 8, minBackoff: min, maxBackoff: min + span },
          () => jitter / 1000,
        );
        const delay = policy.delayMs(failures);
        expect(delay).toBeGreaterThanOrEqual(min);
        expect(delay).toBeLessThanOrEqual(min + span);
        expect(policy.delayMs(failures, asked)).toBe(Math.max(delay, asked));
      },
    );
    fc.assert(property, { seed: 4 });
  });
});

describe("the breaker", () => {
  /** The position, from 1, of the outcome that opens it; 0 if none does. */
  function opensAt(outcomes, { everyMs = 300, ...policy } = {}) {
    const breaker = new Breaker("push", policyOf(policy));
    return (
      outcomes.findIndex((outcome, index) => breaker.observe(deliveryOf(), outcome, index * everyMs)) + 1
    );
  }
  const times = (count, outcome) => Array(count).fill(outcome);

  test.for(["credentials", "quota"])("opens at the first refusal for %s", (cause) => {
    expect(opensAt([ACCEPTED, retry(cause)])).toBe(2);
  });

  test("opens when retries are left in doubt, where that costs their messages", () => {
    const opens = (policy) => {
      const breaker = new Breaker("push", policyOf(policy));
      return times(5, UNKNOWN).some((outcome) => breaker.observe(deliveryOf({ attempts: 1 }), outcome, 0));
    };
    expect([opens(), opens({ dedupeWindowMs: HOUR })]).toEqual([true, false]);
  });

  test("opens on a streak, which an acceptance ends and a rejection does not", () => {
    const brokenBy = (answer) => [...times(4, UNAVAILABLE), answer, ...times(4, UNAVAILABLE)];
    expect(opensAt(times(9, retry("unreachable")))).toBe(5);
    expect(opensAt(brokenBy(ACCEPTED))).toBe(0);
    expect(opensAt(brokenBy(REJECTED))).toBe(6);
    expect(opensAt(times(9, REJECTED))).toBe(0);
  });

  test("opens when nearly everyone gets one refusal, however slowly, and not when many pass", () => {
    const passing = (every) =>
      Array.from({ length: 2000 }, (_, n) => (n % every === 7 ? ACCEPTED : REJECTED));
    expect(opensAt(times(79, REJECTED))).toBe(0);
    expect(opensAt(times(99, REJECTED), { everyMs: HOUR })).toBe(80);
    expect(opensAt(times(99, { ...UNAVAILABLE, recipientOnly: true }))).toBe(80);
    expect(opensAt(passing(25))).toBe(84);
    expect(opensAt(passing(10))).toBe(0);
  });

  test("opens at once for a Retry-After that leaves a message in doubt", () => {
    const breaker = new Breaker("push", policyOf());
    expect(breaker.observe(deliveryOf(), { ...UNKNOWN, retryAfterMs: HOUR }, 0).nextTrialAt).toBe(HOUR);
  });

  test("after a hold that ended untested, opens again at the first message in doubt", () => {
    const breaker = new Breaker("push", policyOf());
    breaker.distrust({ losses: 3 });
    expect(breaker.observe(deliveryOf(), UNKNOWN, 0)).toMatchObject({ losses: 4, nextTrialAt: 16_000 });
  });

  test("lets a blip pass only if it costs no messages", () => {
    expect(opensAt(times(50, UNKNOWN), { everyMs: 1, dedupeWindowMs: HOUR })).toBe(0);
    expect(opensAt(times(50, UNKNOWN), { everyMs: 1 })).toBe(5);
  });

  test.for(["unreachable", "throttled", "credentials", "quota"])(
    "never counts %s against a delivery",
    (cause) => {
      const breaker = new Breaker("push", policyOf());
      breaker.observe(deliveryOf(), ACCEPTED, 0);
      expect(breaker.counts(deliveryOf({ attempts: 1 }), retry(cause), 0)).toBe(false);
      expect(breaker.counts(deliveryOf({ attempts: 1 }), UNAVAILABLE, 0)).toBe(true);
    },
  );

  test("in an hour, tries often where that is free, and seldom where each try costs a message", () => {
    const trialsInAnHour = (failure) => {
      const breaker = new Breaker("push", policyOf());
      let hold = { channel: "push", since: 0, nextTrialAt: 0, trials: 0, losses: 0 };
      while (hold.nextTrialAt < HOUR) hold = breaker.extend(hold, failure, hold.nextTrialAt);
      return hold.trials;
    };
    expect(trialsInAnHour(retry("unreachable"))).toBeGreaterThanOrEqual(360);
    expect(trialsInAnHour(retry("throttled", HOUR / 2))).toBe(2);
    expect(trialsInAnHour(UNKNOWN)).toBeLessThanOrEqual(15);
  });
});

describe("the pacer", () => {
  test("keeps an hourly slot through a slow claim, and the next one still comes an hour later", () => {
    const hour = 3_600_000;
    const pacer = new Pacer({ count: 1, perMs: hour });
    pacer.add(0, 2);
    expect(pacer.take(60_000)).toBe(true);
    expect(pacer.nextAt(60_000)).toBeGreaterThan(60_000 + hour);
  });

  /** When workers with endless work start their sends. Each wakes after the gaps in its list, over and over. */
  function simulate(rate, gapsOfWorkers, lengthMs) {
    const workers = gapsOfWorkers.map((gaps) => ({ pacer: new Pacer(rate), gaps, turn: 0, wakesAt: 0 }));
    const starts = [];
    let nextFree = 0;
    for (let now = 0; now < lengthMs; now++) {
      for (const worker of workers.filter(({ wakesAt }) => wakesAt === now)) {
        const { pacer, gaps } = worker;
        const count = pacer.reservationsNeeded(now + 200, now);
        if (count > 0) {
          nextFree = Math.max(nextFree, now);
          pacer.add(nextFree, count);
          nextFree += count * pacer.reservationMs;
        }
        while (pacer.take(now)) starts.push(now);
        worker.wakesAt += gaps[worker.turn++ % gaps.length];
      }
    }
    return starts;
  }

  test("no second is over the rate by more than 10%, however workers stall", () => {
    const gaps = fc.array(fc.constantFrom(1, 1, 7, 39, 41, 250, 1500), { minLength: 1, maxLength: 8 });
    const count = fc.oneof(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 31, max: 3000 }));
    const property = fc.property(count, fc.array(gaps, { minLength: 1, maxLength: 4 }), (count, workers) => {
      expect(busiestWindow(simulate({ count, perMs: 1000 }, workers, 4000), 1000)).toBeLessThanOrEqual(
        count * 1.1,
      );
    });
    fc.assert(property, { seed: 5 });
  });

  test.for([1, 9, 19, 100, 5000])("punctual workers reach nine tenths of %d a second", (count) => {
    expect(simulate({ count, perMs: 1000 }, [[5], [3]], 10_000).length).toBeGreaterThanOrEqual(9 * count);
  });
});

test("the idempotency key is a UUID that depends on every part of a message's identity, and never changes", () => {
  const identity = {
    installationId: "i",
    campaign: "birthday",
    period: "2026",
    memberId: "00123",
    message: "push",
  };
  const others = Object.keys(identity).map((part) => idempotencyKey({ ...identity, [part]: "123" }));
  expect(new Set([idempotencyKey(identity), ...others]).size).toBe(6);
  // A new formula would resend whatever is in doubt during an upgrade.
  expect(idempotencyKey(identity)).toBe("8c23b14d-6fbd-501a-a62d-fb34c76f6d3f");
});

describe("a batch", () => {
  const policy = policyOf({ dedupeWindowMs: HOUR, dedupesFromFirstRequest: true });
  const answered = (deliveries, outcome, now) =>
    afterRequest(
      deliveries.map((delivery) => ({ delivery })),
      { key: "batch", outcome, startedAt: now, counts: () => false },
      policy,
      now,
    );

  test("in doubt can be repeated, although one member's own key was refused long ago", () => {
    const trial = { outcome: retry("quota"), startedAt: 1, counts: false };
    const tried = transitions.afterAttempt(deliveryOf(), trial, policy, 1);
    const members = answered([tried, deliveryOf({ grantId: "2" })], UNKNOWN, 2 * HOUR);
    expect(members.map((each) => transitions.reasonNotToRepeat(each, policy, 2 * HOUR))).toEqual([
      null,
      null,
    ]);
  });

  test("that was halved slows neither a fallback from a hold nor a replay", () => {
    const [halved] = answered([deliveryOf(), deliveryOf({ grantId: "2" })], REJECTED, 0);
    const fallen = transitions.giveUp(halved, "refusing", "held for too long", "second");
    const replayed = transitions.restart(transitions.cancel(halved, null), halved, "replayed");
    expect([halved, fallen, replayed].map(({ batchLimit }) => batchLimit)).toEqual([1, null, null]);
  });

  test("in doubt keeps waiting if it is refused while nearly everyone is", () => {
    const breaker = new Breaker("first", policy);
    breaker.beginTrial({ reason: "refusing", trials: 0, losses: 0 });
    const inDoubt = answered([deliveryOf(), deliveryOf({ grantId: "2" })], UNKNOWN, 0);
    const members = inDoubt.map((delivery) => ({ delivery }));
    const { outcome } = observeRequest(breaker, policy, members, REJECTED, { startedAt: 1, now: 1 });
    expect(answered(inDoubt, outcome, 1)).toMatchObject(
      Array(2).fill({ state: "pending", batchKey: "batch" }),
    );
  });
});

test("a second fault of the account uses up no attempts of a member who also met the first", () => {
  const breaker = new Breaker("first", policyOf());
  const refused = retry("credentials");
  const member = deliveryOf({ dueAt: 0 });
  breaker.observe(member, refused, 1);
  breaker.observe(deliveryOf({ grantId: "2" }), ACCEPTED, 2);
  breaker.close();
  breaker.observe(member, refused, 3);
  expect(breaker.counts(member, refused, 3)).toBe(true);

  for (const grantId of "34567") breaker.observe(deliveryOf({ grantId }), refused, 4);
  const again = { ...member, attempts: 1 };
  breaker.observe(again, refused, 5);
  expect(breaker.counts(again, refused, 5)).toBe(false);
});
