import { describe, expect, test } from "vitest";
import { afterLostWorker, release } from "../../src/domain/deliveries/transitions.ts";
import { couponTerms, memberIds, members, NOW, OCTOBER, registerCampaign, step } from "./contract-inputs.js";

const SENT = { state: "sent", attempts: 1, providerId: "provider-1" };
const retryAt = (dueAt) => ({ state: "pending", attempts: 1, dueAt, reason: "unavailable", detail: "503" });

export function claimContract(ledger) {
  async function admitted(count, shape) {
    const campaign = await registerCampaign(ledger(), shape);
    await campaign.admit(members(count));
    return campaign;
  }

  /** Leases end by the ledger's own clock, so a test gives a short one and waits for it. */
  const recovered = (count) =>
    expect.poll(() => ledger().claims.takeBack(afterLostWorker, NOW + 1000)).toBe(count);

  describe("claiming", () => {
    test("commits `sending` and returns the grant with the delivery", async () => {
      const campaign = await admitted(3);
      const [entry] = await campaign.entries();
      const { admittedAt: _, ...grant } = entry.grant;
      const { claimed } = await campaign.claim(1);

      expect(claimed).toMatchObject([{ grant, delivery: { ...entry.delivery, state: "sending" } }]);
      expect(memberIds(await campaign.entries({ states: ["sending"] }))).toEqual(["m1"]);
      expect((await campaign.claim(5)).ids.sort()).toEqual(["m2", "m3"]);
      expect((await campaign.claim(5)).ids).toEqual([]);
    });

    test("takes events first, then retries that are due, then runs", async () => {
      const campaign = await admitted(3);
      await (await campaign.claim(1)).settle(retryAt(NOW + 5000));
      await (await campaign.claim(1)).settle(retryAt(NOW + 1000));
      await campaign.admit([{ member_id: "event" }], { urgent: true, now: NOW + 1500 });

      const order = [];
      for (let turn = 0; turn < 4; turn++) order.push((await campaign.claim(1, { now: NOW + 2000 })).ids);
      expect(order).toEqual([["event"], ["m2"], ["m3"], []]);
      expect((await campaign.claim(1, { now: NOW + 4999 })).ids).toEqual([]);
      expect((await campaign.claim(1, { now: NOW + 5000 })).ids).toEqual(["m1"]);
    });

    test("deliveries that wait for a start time are not claimed before it, nor ahead of a retry", async () => {
      const campaign = await registerCampaign(ledger(), () => ({ timing: { startAt: NOW + 1000 } }));
      await campaign.admit(members(3));
      expect(await campaign.deliveries()).toMatchObject(
        Array(3).fill({ dueAt: NOW + 1000, reason: "not_started" }),
      );
      expect((await campaign.claim(1)).ids).toEqual([]);
      await (await campaign.claim(1, { now: NOW + 1000 })).settle(retryAt(NOW + 2000));
      expect((await campaign.claim(1, { now: NOW + 2000 })).ids).toEqual(["m1"]);
    });

    test("an event's retry stays ahead of other retries", async () => {
      const campaign = await admitted(1);
      await (await campaign.claim(1)).settle(retryAt(NOW + 1000));
      await campaign.admit([{ member_id: "event" }], { urgent: true });
      await (await campaign.claim(1)).settle(retryAt(NOW + 2000));
      expect((await campaign.claim(1, { now: NOW + 2000 })).ids).toEqual(["event"]);
    });

    test("a retry comes back with what its last attempt recorded", async () => {
      const campaign = await admitted(1);
      await (await campaign.claim(1)).settle({ ...retryAt(NOW + 7), attempts: 2, uncertainSince: NOW - 3 });
      expect((await campaign.claim(1, { now: NOW + 7 })).claimed).toMatchObject([
        { delivery: { state: "sending", attempts: 2, uncertainSince: NOW - 3 } },
      ]);
    });

    test("workers that claim at once never share a delivery and miss none", async () => {
      const campaign = await admitted(230);
      const taken = [];
      const work = async (most) => {
        for (;;) {
          const { ids } = await campaign.claim(most);
          expect(ids.length).toBeLessThanOrEqual(most);
          if (ids.length === 0) return;
          taken.push(...ids);
        }
      };
      await Promise.all([3, 7, 16, 50].map(work));
      await work(1000);
      expect(taken.sort()).toEqual(memberIds(await campaign.entries({ states: ["sending"] })).sort());
      expect(taken).toHaveLength(230);
    });

    test("keeps to its channel and scope", async () => {
      const campaign = await admitted(1);
      await campaign.admit(members(1, 2), { period: "2026-11" });
      const neighbour = await registerCampaign(ledger(), undefined, campaign.channel);
      await neighbour.admit(members(1, 3));
      await admitted(1);

      const within = async (name, ...periods) =>
        (await campaign.claim(9, { scope: { campaign: name, periods } })).ids;
      expect(await within("no-such-campaign", OCTOBER)).toEqual([]);
      expect(await within(campaign.name, "2026-12")).toEqual([]);
      expect(await within(campaign.name, OCTOBER)).toEqual(["m1"]);
      expect((await campaign.claim(9)).ids.sort()).toEqual(["m2", "m3"]);
    });

    test("cancelled deliveries do not stand in the way of those behind them", async () => {
      const campaign = await admitted(300);
      await campaign.revise({ states: ["pending"] }, { state: "cancelled", reason: "cancelled" });
      await campaign.admit([{ member_id: "next" }], { now: NOW + 1 });
      expect((await campaign.claim(1, { now: NOW + 1 })).ids).toEqual(["next"]);
    });

    test("a delivery that falls back is found on its new channel only", async () => {
      const campaign = await admitted(1);
      const channel = `${campaign.channel}-next`;
      await (await campaign.claim(1)).settle({ state: "pending", reason: "fell_back", channel });
      expect((await campaign.claim(1)).ids).toEqual([]);
      expect((await campaign.claim(1, { channel })).claimed).toMatchObject([{ delivery: { channel } }]);
    });

    test("gives each member their own coupon, past the gaps that others leave", async () => {
      const amount = { by: "rank", values: { gold: 1000 }, default: 0 };
      const campaign = await registerCampaign(ledger(), (channel) => ({
        coupon: couponTerms({ amount }),
        messages: [{ id: "first", steps: [step(channel, { address: "email" })] }],
      }));
      const audience = members(9).map((member, at) => ({
        ...member,
        name: `名前\n${at}`,
        ...(at % 2 === 0 && { rank: "gold" }),
        ...(at !== 3 && { email: `${at}@example.com` }),
      }));
      const reachable = (await campaign.admit(audience)).filter(({ member }) => member.email);
      const claimed = [...(await campaign.claim(2)).claimed, ...(await campaign.claim(9)).claimed];
      const byMember = (grants) =>
        new Map(grants.map(({ member, coupon }) => [member.member_id, { member, coupon }]));
      expect(claimed).toHaveLength(8);
      expect(byMember(claimed.map(({ grant }) => grant))).toEqual(byMember(reachable));
    });

    test("two messages of one grant on one channel are settled apart", async () => {
      const campaign = await admitted(1, (channel) => ({
        messages: ["first", "second"].map((id) => ({ id, steps: [step(channel)] })),
      }));
      const claim = await campaign.claim(2);
      await claim.settle(SENT, { only: claim.claimed.filter(({ delivery }) => delivery.message === 1) });
      expect(await ledger().claims.takeBack(release, NOW, claim.token)).toBe(1);
      expect(await campaign.deliveries()).toMatchObject([{ state: "pending" }, { state: "sent" }]);
    });
  });

  describe("settling", () => {
    test("writes every field, and is safe to repeat", async () => {
      const campaign = await admitted(2);
      const claim = await campaign.claim(2);
      expect(await claim.settle(SENT, { now: NOW + 9 })).toBe(2);
      expect(await claim.settle(SENT, { now: NOW + 10 })).toBe(0);
      const settled = { delivery: SENT, updatedAt: NOW + 9 };
      expect(await campaign.entries()).toMatchObject([settled, settled]);
    });

    test("neighbours keep their own outcomes and tokens, and one left out stays as it is", async () => {
      const campaign = await admitted(8);
      const [mine, theirs] = [await campaign.claim(6), await campaign.claim(2)];
      const bounced = { state: "failed", reason: "rejected" };
      const outcomes = [
        SENT,
        SENT,
        null,
        SENT,
        { ...SENT, providerId: "provider-2" },
        bounced,
        bounced,
        bounced,
      ];
      const claimed = [...mine.claimed, ...theirs.claimed];
      const settlements = claimed.flatMap(({ delivery }, at) =>
        outcomes[at]
          ? [{ token: (at === 7 ? theirs : mine).token, delivery: { ...delivery, ...outcomes[at] } }]
          : [],
      );
      expect(await ledger().claims.settle(settlements.reverse(), [], NOW)).toBe(6);
      const stored = new Map((await campaign.deliveries()).map((delivery) => [delivery.grantId, delivery]));
      expect(claimed.map(({ delivery }) => stored.get(delivery.grantId))).toMatchObject(
        outcomes.with(2, { state: "sending" }).with(6, { state: "sending" }),
      );
    });

    test("a repeated settlement cannot requeue what was claimed since", async () => {
      const campaign = await admitted(1);
      const first = await campaign.claim(1);
      await first.settle(retryAt(NOW));
      await campaign.claim(1);
      expect(await first.settle(retryAt(NOW))).toBe(0);
      expect((await campaign.claim(1)).ids).toEqual([]);
    });

    test("a delivery in doubt remembers where its lost worker sent it", async () => {
      const campaign = await admitted(1);
      await campaign.claim(1, { leaseMs: 1, repeatable: true, receiver: "first 1000" });
      await recovered(1);
      await campaign.claim(1, { leaseMs: 1, repeatable: true, receiver: "second 1000" });
      await recovered(1);
      expect((await campaign.claim(1)).claimed).toMatchObject([
        { delivery: { uncertainReceiver: "first 1000" } },
      ]);
    });

    test("a stalled worker cannot overwrite its successor", async () => {
      const campaign = await admitted(1);
      const stalled = await campaign.claim(1, { leaseMs: 1, repeatable: true });
      await recovered(1);
      const successor = await campaign.claim(1);
      expect(successor.claimed).toMatchObject([{ delivery: { uncertainSince: NOW } }]);

      const failed = { state: "failed", reason: "rejected" };
      expect(await stalled.settle(failed)).toBe(0);
      expect(await successor.settle(SENT)).toBe(1);
      expect(await stalled.settle(failed)).toBe(0);
      expect(await campaign.deliveries()).toMatchObject([SENT]);
    });

    test("a late `accepted` settles its own unknown, unless an operator has decided it", async () => {
      const campaign = await admitted(2);
      const late = await campaign.claim(2, { leaseMs: 1 });
      await recovered(2);
      const unknown = { state: "unknown", reason: "worker_lost", uncertainSince: NOW };
      expect(await campaign.deliveries()).toMatchObject([unknown, unknown]);
      expect((await campaign.claim(2)).ids).toEqual([]);

      await campaign.revise({ memberId: "m2" }, { state: "failed", reason: "resolved" });
      expect(await late.settle(SENT)).toBe(1);
      expect(await campaign.deliveries()).toMatchObject([{ ...SENT, reason: null }, { state: "failed" }]);
    });

    test("a late `accepted` keeps a recovered delivery from being sent again", async () => {
      const campaign = await admitted(1);
      const late = await campaign.claim(1, { leaseMs: 1, repeatable: true });
      await recovered(1);
      expect(await late.settle(SENT)).toBe(1);
      expect((await campaign.claim(1, { now: NOW + 5000 })).ids).toEqual([]);
    });
  });

  describe("leases", () => {
    test("a renewed lease is kept, and one that ended cannot be renewed", async () => {
      const { claims } = ledger();
      const campaign = await admitted(3);
      const renewed = await campaign.claim(1, { leaseMs: 1 });
      const dead = await campaign.claim(1, { leaseMs: 1 });
      const finished = await campaign.claim(1);
      await finished.settle(SENT);

      expect(await claims.renew([renewed.token], 600_000)).toEqual([renewed.token]);
      await recovered(1);
      expect(await claims.renew([renewed.token, dead.token, finished.token], 600_000)).toEqual([
        renewed.token,
      ]);
      expect((await campaign.deliveries()).map(({ state }) => state)).toEqual(["sending", "unknown", "sent"]);
    });

    test("workers that recover at once take back only what is unsettled, once", async () => {
      const campaign = await admitted(5);
      const claim = await campaign.claim(5, { leaseMs: 1, repeatable: true });
      await claim.settle(SENT, { only: claim.claimed.slice(0, 2) });

      let taken = 0;
      await expect
        .poll(async () => {
          const takeBack = () => ledger().claims.takeBack(afterLostWorker, NOW);
          for (const count of await Promise.all([takeBack(), takeBack(), takeBack()])) taken += count;
          return taken;
        })
        .toBeGreaterThan(0);
      expect(taken).toBe(3);
      expect((await campaign.claim(9)).ids.sort()).toEqual(claim.ids.slice(2).sort());
    });

    test("a worker can hand back one live claim by its token", async () => {
      const { claims } = ledger();
      const campaign = await admitted(3);
      const lost = await campaign.claim(2);
      await campaign.claim(1);

      expect(await claims.takeBack(release, NOW, lost.token)).toBe(2);
      expect(await claims.takeBack(release, NOW, lost.token)).toBe(0);
      const again = await campaign.claim(9);
      expect(again.ids.sort()).toEqual(["m1", "m2"]);
      expect(again.claimed[0].delivery).toMatchObject({ attempts: 0, uncertainSince: null });
    });
  });
}
