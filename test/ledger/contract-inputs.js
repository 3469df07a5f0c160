import { randomBytes, randomUUID } from "node:crypto";
import { expect } from "vitest";
import { applicantsOf, decideAdmission } from "../../src/domain/admission/admission.ts";
import { codeMaker } from "../../src/domain/coupons/code.ts";

export const NOW = Date.parse("2026-10-01T00:00:00Z");
export const OCTOBER = "2026-10";

export const uniqueName = (prefix) => `${prefix}-${randomUUID().slice(0, 8)}`;

/** The members m1, m2 and so on. */
export const members = (count, first = 1) =>
  Array.from({ length: count }, (_, index) => ({ member_id: `m${first + index}` }));

export const memberIds = (items) => items.map(({ grant }) => grant.member.member_id);

export const step = (channel, fields) => ({
  channel,
  type: "recording",
  address: null,
  content: { body: "{{ coupon.code }}" },
  frozen: null,
  ...fields,
});

export const couponTerms = (fields) => ({ currency: "JPY", amount: 100, validFor: "30d", ...fields });

export const snapshot = (campaign, channel, fields) => ({
  campaign,
  grain: "month",
  timezone: "Asia/Tokyo",
  transactional: false,
  sender: null,
  publicUrl: null,
  coupon: couponTerms(),
  messages: [{ id: "first", steps: [step(channel)] }],
  ...fields,
});

export const runPlan = (campaign, fields) => ({
  campaign,
  period: OCTOBER,
  digest: "digest",
  source: "members.csv",
  members: 4,
  invalidRows: 0,
  startedAt: NOW,
  ...fields,
});

export const hold = (channel, fields) => ({
  channel,
  reason: "unreachable",
  detail: "connection refused",
  since: NOW,
  nextTrialAt: NOW + 1000,
  trials: 0,
  losses: 0,
  ...fields,
});

/** A page of a staged audience, from `[line, member]` pairs. */
export const page = (rows, badRows = []) => ({
  memberIds: rows.map(([, member]) => member.member_id),
  lines: rows.map(([line]) => line),
  members: rows.map(([, member]) => JSON.stringify(member)).join("\n"),
  badRows,
});

/** A campaign and a channel that nothing else in `ledger` uses. `shape(channel)` changes its snapshot. */
export async function registerCampaign(ledger, shape = () => ({}), channel = uniqueName("push")) {
  const name = uniqueName("campaign");
  const frozen = snapshot(name, channel, shape(channel));
  const snapshotId = await ledger.campaigns.register(frozen, () => {});

  async function entries(selection) {
    const all = [];
    for await (const batch of ledger.records.entries({ campaign: name, ...selection })) all.push(...batch);
    return all;
  }

  return {
    name,
    channel,
    snapshot: frozen,
    snapshotId,
    entries,
    deliveries: async (selection) => (await entries(selection)).map(({ delivery }) => delivery),

    /** Returns the new grants, with null for each member who already had one. */
    async admit(audience, { period = OCTOBER, ...fields } = {}) {
      const candidates = audience.map((member) => ({ member, period }));
      const batch = {
        campaign: name,
        cohort: period,
        snapshotId,
        applicants: applicantsOf(candidates),
        urgent: false,
        now: NOW,
      };
      const grants = [];
      const admitted = await ledger.grants.admit({ ...batch, ...fields }, (facts) => {
        const decided = decideAdmission(frozen, candidates, facts, {
          now: NOW,
          nextCode: codeMaker(randomBytes),
        });
        // A ledger may ask again, or about one part at a time.
        for (const [position, grant] of decided.entries()) if (grant) grants[position] = grant;
        return decided;
      });
      return admitted.map((isNew, position) => (isNew ? grants[position] : null));
    },

    /** Returns the claimed deliveries, their `token`, and `settle` to record the same change on each. */
    async claim(most, fields) {
      const token = randomUUID();
      const request = { token, channel, most, now: NOW, leaseMs: 600_000, repeatable: false, ...fields };
      const { deliveries, size, snapshotIds, noOptOuts } = await ledger.claims.claim(request);
      const claimed = [...deliveries];
      expect(size).toBe(claimed.length);
      expect(snapshotIds).toEqual(new Set(claimed.map(({ delivery }) => delivery.snapshotId)));
      const settle = (change, { only = claimed, now = NOW } = {}) =>
        ledger.claims.settle(
          only.map(({ delivery }) => ({ token, delivery: { ...delivery, dueAt: null, ...change } })),
          only === claimed ? [token] : [],
          now,
        );
      return { token, claimed, noOptOuts, ids: memberIds(claimed), settle };
    },

    revise: (selection, change, now = NOW) =>
      ledger.records.revise(
        { campaign: name, ...selection },
        ({ delivery }) => ({ ...delivery, ...change }),
        now,
      ),
  };
}
