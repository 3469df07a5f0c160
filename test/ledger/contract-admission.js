import { describe, expect, test, vi } from "vitest";
import { applicantsOf } from "../../src/domain/admission/admission.ts";
import {
  couponTerms,
  memberIds,
  members,
  NOW,
  OCTOBER,
  registerCampaign,
  runPlan,
  snapshot,
  step,
  uniqueName,
} from "./contract-inputs.js";

const granted = (results) => results.flat().filter((grant) => grant !== null);

export function admissionContract(ledger) {
  const campaignWith = (shape) => registerCampaign(ledger(), shape);

  describe("campaigns", () => {
    test("a snapshot is stored once and comes back with its keys in order", async () => {
      const content = { zebra: "誕生日 🎂", apple: { z: 1, 10: [[1], []], a: null } };
      const campaign = await campaignWith((channel) => ({
        messages: [{ id: "first", steps: [step(channel, { content })] }],
      }));
      const { campaigns, records } = ledger();

      expect(await campaigns.register(campaign.snapshot, () => {})).toBe(campaign.snapshotId);
      expect(await campaigns.register({ ...campaign.snapshot, timezone: "UTC" }, () => {})).not.toBe(
        campaign.snapshotId,
      );
      expect(JSON.stringify(await campaigns.snapshot(campaign.snapshotId))).toBe(
        JSON.stringify(campaign.snapshot),
      );
      expect(await records.campaigns()).toContain(campaign.name);
    });

    test("the pinned identity changes only when the change is approved", async () => {
      const { campaigns } = ledger();
      expect(await campaigns.identity(uniqueName("never"))).toBeNull();
      const { name, channel, snapshot: first } = await campaignWith();
      const longer = { ...first, messages: [...first.messages, { id: "second", steps: [step(channel)] }] };

      const refuse = vi.fn(() => {
        throw new Error("refused");
      });
      await expect(campaigns.register(longer, refuse)).rejects.toThrow("refused");
      expect(refuse).toHaveBeenCalledWith({ grain: "month", messageIds: ["first"] });
      expect(await campaigns.identity(name)).toEqual({ grain: "month", messageIds: ["first"] });

      await campaigns.register(longer, () => {});
      expect(await campaigns.identity(name)).toEqual({ grain: "month", messageIds: ["first", "second"] });
    });

    test("of several first launches with different grains, one wins", async () => {
      const name = uniqueName("campaign");
      const results = await Promise.allSettled(
        ["year", "month", "day"].map((grain) =>
          ledger().campaigns.register(snapshot(name, "push", { grain }), (pinned) => {
            if (pinned.grain !== grain) throw new Error("refused");
          }),
        ),
      );
      expect(results.map(({ reason }) => reason?.message ?? "won").sort()).toEqual([
        "refused",
        "refused",
        "won",
      ]);
    });
  });

  describe("admission", () => {
    test("writes a grant with its coupon and a delivery for each message", async () => {
      const campaign = await campaignWith((channel) => ({
        messages: [
          { id: "first", steps: [step(channel)] },
          { id: "second", steps: [step("mail", { address: "email" })] },
        ],
      }));
      const member = { member_id: "m1", name: '愛子 "A" \\ {x,y}\n', tags: [1, [true, null]] };
      const [{ coupon }] = await campaign.admit([member]);

      const common = { cohort: OCTOBER, grant: { period: OCTOBER, member, coupon, admittedAt: NOW } };
      const fresh = {
        snapshotId: campaign.snapshotId,
        attempts: 0,
        dueAt: null,
        uncertainSince: null,
        uncertainReceiver: null,
      };
      expect(await campaign.entries()).toMatchObject([
        { ...common, delivery: { ...fresh, message: 0, channel: campaign.channel, state: "pending" } },
        { ...common, delivery: { ...fresh, message: 1, state: "skipped", reason: "no_address" } },
      ]);
    });

    test("admitting again changes nothing, but another period or campaign is another grant", async () => {
      const campaign = await campaignWith();
      await campaign.admit(members(2, 2));
      const before = await campaign.entries();

      const again = await campaign.admit(members(4));
      expect(again.map((grant) => grant?.member.member_id ?? null)).toEqual(["m1", null, null, "m4"]);
      expect((await campaign.entries()).slice(0, 2)).toEqual(before);
      expect(granted(await campaign.admit(members(4), { period: "2026-11" }))).toHaveLength(4);
      expect(granted(await (await campaignWith()).admit(members(4)))).toHaveLength(4);
    });

    test("member ids are exact text", async () => {
      const campaign = await campaignWith();
      const ids = ["00123", "123", "a", "A", "ａ", "é", "e\u0301", "NULL", "a/b", "..", '{"x",\\}', "__x__"];
      for (const [at, member_id] of ids.entries())
        expect(await campaign.admit([{ member_id, email: `${at}@example.com` }])).not.toEqual([null]);
      expect(granted(await campaign.admit(ids.map((member_id) => ({ member_id }))))).toEqual([]);
      for (const memberId of ids) expect(memberIds(await campaign.entries({ memberId }))).toEqual([memberId]);
    });

    test("overlapping batches at once admit each member once", async () => {
      const campaign = await campaignWith();
      const batches = [members(30), members(30).reverse(), members(30, 11), members(30, 21), members(50)];
      const winners = granted(await Promise.all(batches.map((batch) => campaign.admit(batch))));

      const stored = (await campaign.entries()).map(({ grant }) => grant);
      const codes = (grants) =>
        grants.map(({ member, coupon }) => `${member.member_id} ${coupon.code}`).sort();
      expect(winners).toHaveLength(50);
      expect(codes(stored)).toEqual(codes(winners));
      expect(await ledger().records.count(campaign.name)).toMatchObject([
        { period: OCTOBER, grants: 50, coupons: 50, amount: 5000, currency: "JPY" },
      ]);
    });

    test("a member whom an event admitted is already admitted for a run of that period", async () => {
      const campaign = await campaignWith(() => ({ grain: "event" }));
      await campaign.admit(members(1), { period: "order-1", cohort: "", urgent: true });
      expect(await campaign.admit(members(1), { period: "order-1" })).toEqual([null]);
      expect(granted(await campaign.admit(members(1), { period: "order-2", cohort: "" }))).toHaveLength(1);
      expect(await campaign.entries({ period: "order-1" })).toMatchObject([{ cohort: "" }]);
    });

    test("a decision that throws writes nothing", async () => {
      const campaign = await campaignWith(() => ({
        coupon: couponTerms({ amount: { by: "rank", values: { gold: 1000 } } }),
      }));
      const gold = { member_id: "m1", rank: "gold" };
      await expect(campaign.admit([gold, { member_id: "m2" }])).rejects.toThrow("no amount");
      expect(await campaign.entries()).toEqual([]);
      expect(granted(await campaign.admit([gold]))).toHaveLength(1);
    });

    test("a batch that reuses a code is refused whole", async () => {
      const campaign = await campaignWith();
      const [first] = await campaign.admit(members(1));
      const twin = { ...first, member: { member_id: "m2" } };
      const batch = { campaign: campaign.name, cohort: OCTOBER, snapshotId: campaign.snapshotId };
      await expect(
        ledger().grants.admit({ ...batch, applicants: applicantsOf([twin]), urgent: false, now: NOW }, () => [
          twin,
        ]),
      ).rejects.toThrow();
      expect(memberIds(await campaign.entries())).toEqual(["m1"]);
      expect(await ledger().records.count(campaign.name)).toMatchObject([{ grants: 1, amount: 100 }]);
    });

    test("a campaign without a coupon counts grants only", async () => {
      const campaign = await campaignWith(() => ({ coupon: null }));
      await campaign.admit(members(2));
      expect((await campaign.claim(1)).claimed[0].grant.coupon).toBeNull();
      expect(await ledger().records.count(campaign.name)).toMatchObject([
        { grants: 2, coupons: 0, amount: 0, currency: null },
      ]);
    });
  });

  describe("budget", () => {
    test("batches at once never spend more than it, and each period has its own", async () => {
      const campaign = await campaignWith(() => ({ coupon: couponTerms({ budget: 1250 }) }));
      await Promise.all([1, 6, 11, 16].map((first) => campaign.admit(members(5, first))));
      await campaign.admit(members(5), { period: "2026-11" });

      expect(await ledger().records.count(campaign.name)).toMatchObject([
        { period: OCTOBER, grants: 20, coupons: 12, amount: 1200 },
        { period: "2026-11", grants: 5, coupons: 5, amount: 500 },
      ]);
      expect(await campaign.entries({ states: ["skipped"], reason: "over_budget" })).toHaveLength(8);
    });

    test("under once: event it spans every period", async () => {
      const campaign = await campaignWith(() => ({ grain: "event", coupon: couponTerms({ budget: 200 }) }));
      await campaign.admit(members(1), { period: "order-1", cohort: "" });
      await campaign.admit(members(1), { period: "order-2" });
      expect(await campaign.admit(members(1), { period: "order-3" })).toMatchObject([{ coupon: null }]);
    });
  });

  describe("runs", () => {
    test("the same audience resumes its run, and another one starts a new run", async () => {
      const { name } = await campaignWith();
      const { grants } = ledger();
      const [first, same] = await Promise.all([grants.openRun(runPlan(name)), grants.openRun(runPlan(name))]);
      const other = await grants.openRun(runPlan(name, { digest: "other", startedAt: NOW + 1 }));
      const later = await grants.openRun(runPlan(name, { period: "2026-11", startedAt: NOW + 2 }));

      expect(first).toMatchObject({ ...runPlan(name), admitted: 0, nextPage: 0, sealedAt: null });
      expect(same).toEqual(first);
      expect(await grants.runs(name)).toEqual([later, other, first]);
      expect(await grants.runs(name, [OCTOBER])).toEqual([other, first]);
    });

    test("progress commits with each page, and a repeated page does not move it", async () => {
      const campaign = await campaignWith();
      const { grants } = ledger();
      const { id } = await grants.openRun(runPlan(campaign.name));
      await campaign.admit(members(1));
      await campaign.admit(members(2), { run: { id, page: 0 } });
      await campaign.admit(members(2, 3), { run: { id, page: 1 } });
      await campaign.admit(members(2), { run: { id, page: 0 } });
      expect(await grants.openRun(runPlan(campaign.name, { startedAt: NOW + 5 }))).toMatchObject({
        id,
        admitted: 3,
        nextPage: 2,
        startedAt: NOW,
        sealedAt: null,
      });

      await grants.sealRun(id, NOW + 10);
      await grants.sealRun(id, NOW + 20);
      expect(await grants.runs(campaign.name)).toMatchObject([{ id, sealedAt: NOW + 10 }]);
    });
  });
}
