import { beforeAll, expect, test } from "vitest";
import { load } from "../load.js";
import { GUARDS } from "./guards.js";

const seeds = (count, first = 1) => Array.from({ length: count }, (_, index) => first + index);

let simulation;
beforeAll(async () => {
  simulation = await load("history.js");
}, 120_000);
const run = (seed, without) => simulation.runHistory(seed, { kind: "mistakes", without });

test("the promise holds in 200 histories, which meet every kind of mistake", {
  timeout: 400_000,
}, async () => {
  const met = new Set();
  // Few histories mend a message that fell back, as 517 does.
  for (const seed of [...seeds(199), 517]) {
    const history = await run(seed);
    expect(history.problems, simulation.describeFailure(history)).toEqual([]);
    for (const fault of Object.keys(history.faults)) met.add(fault);
  }
  const steps = [
    "rename the campaign",
    "rename the channel",
    "change the account",
    "erase",
    "raise the budget",
  ];
  expect([...met]).toEqual(
    expect.arrayContaining([
      "crash",
      "restore noticed",
      "a no in a consent column",
      ...steps.map((step) => `operator: ${step}`),
    ]),
  );
});

test("a seed replays its mistakes step for step", async () => {
  for (const seed of seeds(10)) expect(await run(seed)).toEqual(await run(seed));
});

// A change to the source can change a seed's history. The search then goes on from that seed.
const HARMS = [
  ["look-alikes", 1, /has 2 grants/],
  ["look-alikes-at-admission", 4, /has 2 grants/],
  ["look-alikes-in-files", 52, /refused again and again/],
  ["look-alikes-in-a-batch", 4, /has 2 grants/],
  ["look-alike-opt-outs", 3, /after an opt-out/],
  ["new-campaign-name", 16, /has 2 grants/],
  ["formerly", 15, /has 2 grants/],
  ["new-channel-name", 53, /after an opt-out/],
  ["account", 402, /received a message 2 times/],
  ["opt-outs", 3, /after an opt-out/],
  ["consent-columns", 36, /after an answer of no/],
  ["withdrawals", 36, /after an answer of no/],
  ["erasures", 2, /after an erasure/],
  ["erasures-at-admission", 2, /after an erasure/],
  ["erasures-at-sending", 261, /after an erasure/],
  ["restore-evidence", 56, /has 2 coupons/],
  ["restore-stops-admission", 56, /admitted between a restore|has 2 coupons/],
  ["restore-stops-claims", 169, /sent between a restore/],
  ["restore-leaves-doubt", 26, /received a message 2 times/],
  ["mending", 1, /is stranded/],
];

test.for(Object.keys(GUARDS))(
  "without the guard %s, the promise breaks",
  { timeout: 400_000 },
  async (guard) => {
    const [, knownSeed, harm] = HARMS.find(([name]) => name === guard);
    for (const seed of seeds(1000, knownSeed)) {
      const { problems } = await run(seed, guard);
      if (problems.some((problem) => harm.test(problem)))
        return expect((await run(seed)).problems).toEqual([]);
    }
    expect.fail(`No history showed ${harm}.`);
  },
);
