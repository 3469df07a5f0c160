import { describe, expect, test } from "vitest";
import { inPeriod } from "../../src/domain/admission/admission.ts";
import { members, NOW, OCTOBER, registerCampaign, runPlan, uniqueName } from "../ledger/contract-inputs.js";

const FAILED = { state: "failed", reason: "rejected", detail: "HTTP 400" };

/** What every `ChunkStore` must do. `ledger()` gives a ledger that other tests may be using too. */
export function chunkContract(ledger) {
  describe("fan-outs and dead letters", () => {
    test("a chunk moves between states until it is admitted, and is counted once", async () => {
      const { chunks, grants } = ledger();
      const { name } = await registerCampaign(ledger());
      const run = await grants.openRun(runPlan(name));
      const other = await grants.openRun(runPlan(name, { digest: "other" }));
      const advance = (index, state) => chunks.advance(run.id, { index, state, members: 100 + index });

      for (const state of ["published", "short"]) await advance(10, state);
      await advance(2, "published");
      await Promise.all([advance(2, "admitted"), advance(2, "admitted"), advance(0, "admitted")]);
      for (const state of ["short", "admitted", "published"]) await advance(2, state);

      expect(await chunks.progress(run.id)).toEqual([
        { index: 0, state: "admitted", members: 100 },
        { index: 2, state: "admitted", members: 102 },
        { index: 10, state: "short", members: 110 },
      ]);
      expect(await chunks.progress(other.id)).toEqual([]);
      expect((await grants.runs(name)).find(({ id }) => id === run.id).admitted).toBe(202);
    });

    test("finds the members who have a grant in a period, from their ids alone", async () => {
      const campaign = await registerCampaign(ledger());
      await campaign.admit(members(2));
      await campaign.admit(members(1, 3), { period: "2026-11" });
      const applicants = inPeriod({ ids: ["m4", "m1", "m3", "m2", "a/b"], texts: [] }, OCTOBER);
      const granted = async (name) =>
        (await ledger().grants.facts({ campaign: name, cohort: OCTOBER, applicants })).alreadyAdmitted;
      expect(await granted(campaign.name)).toEqual(new Set([1, 3]));
      expect(await granted("never-launched")).toEqual(new Set());
    });

    test("keeps the latest reason for a refusal", async () => {
      const { chunks } = ledger();
      const [first, second, never] = ["a", "b", "c"].map(uniqueName);
      await chunks.recordRefusals(
        [first, second].map((key) => ({ key, reason: "old" })),
        Date.now(),
      );
      await chunks.recordRefusals([{ key: second, reason: "new" }], Date.now());
      expect(
        (await chunks.refusals([first, second, never])).sort((a, b) => a.key.localeCompare(b.key)),
      ).toEqual([
        { key: first, reason: "old" },
        { key: second, reason: "new" },
      ]);
      expect(await chunks.refusals([])).toEqual([]);
    });

    test("holds each failure for one taker at a time, until it is forgotten", async () => {
      const { chunks } = ledger();
      const campaign = await registerCampaign(ledger());
      const take = async (now) =>
        (await chunks.takeFailures(10_000, now, now + 1000)).filter(
          (failure) => failure.campaign === campaign.name,
        );
      await campaign.admit(members(3));
      await (await campaign.claim(1)).settle({ state: "sent" });
      const claim = await campaign.claim(1);
      for (const _repeat of [1, 2]) await claim.settle(FAILED);

      const [failure, ...others] = (await Promise.all([take(NOW), take(NOW)])).flat();
      expect(others).toEqual([]);
      expect(failure).toEqual({
        id: expect.any(String),
        campaign: campaign.name,
        period: OCTOBER,
        memberId: claim.ids[0],
        channel: campaign.channel,
        reason: "rejected",
        detail: "HTTP 400",
        at: NOW,
      });
      expect(await take(NOW + 999)).toEqual([]);
      expect(await take(NOW + 1000)).toEqual([failure]);
      await chunks.forgetFailures([failure.id]);
      expect(await take(NOW + 5000)).toEqual([]);

      await campaign.revise({ states: ["pending"] }, { state: "failed", reason: "resolved" });
      expect(await take(NOW + 5000)).toMatchObject([{ reason: "resolved" }]);
    });
  });
}
