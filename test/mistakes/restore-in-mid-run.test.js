import { expect, test } from "vitest";
import { afterLostWorker } from "../../src/domain/deliveries/transitions.ts";
import { watchForRestores } from "../../src/pipeline/restore/watch-for-restores.ts";
import { members, NOW, registerCampaign, runPlan } from "../ledger/contract-inputs.js";
import { memoryLedger } from "../simulation/memory/ledger.js";

/** A process that lives through a restore, which takes a minute. */
async function watchedProcess() {
  const live = memoryLedger();
  const campaign = await registerCampaign(live);
  await campaign.admit(members(2));
  const stores = { ...live };
  for (const name of ["claims", "grants", "continuity"]) stores[name] = { ...live[name] };
  let elapsed = 0;
  const clock = { now: () => NOW, elapsed: () => elapsed };
  const sightings = { read: () => [], write() {} };
  const ledger = watchForRestores(stores, { place: "here", sightings, clock, logger: { error() {} } });
  function restore(backup) {
    for (const name of ["claims", "grants", "continuity"]) Object.assign(stores[name], backup[name]);
    elapsed += 60_000;
  }
  return { campaign, ledger, backUp: live.backup, restore };
}

test("an outcome that a restore undid is recovered, although its worker finishes the claim", async () => {
  const { campaign, ledger, backUp, restore } = await watchedProcess();
  const claim = await ledger.claims.claim({
    token: "t",
    channel: campaign.channel,
    most: 2,
    now: NOW,
    leaseMs: -1,
  });
  const [first, second] = claim.deliveries.map(({ delivery }) => ({
    token: "t",
    delivery: { ...delivery, state: "sent" },
  }));
  const backup = backUp();
  await ledger.claims.settle([first], [], NOW);
  restore(backup);
  await ledger.claims.settle([second], ["t"], NOW);
  expect(await backup.claims.takeBack(afterLostWorker, NOW)).toBe(1);
});

test("a restore that loses only a newly opened run is noticed", async () => {
  const { campaign, ledger, backUp, restore } = await watchedProcess();
  const backup = backUp();
  await ledger.grants.openRun(runPlan(campaign.name));
  restore(backup);
  expect(await ledger.continuity.restore()).toMatchObject({ evidence: "lost_commits" });
});
