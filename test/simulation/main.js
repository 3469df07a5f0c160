import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { runnerImport } from "vite";

/** Vite reads the TypeScript source, so what is simulated is never a stale build. */
const load = async (path) => (await runnerImport(fileURLToPath(new URL(path, import.meta.url)))).module;
const { wholeNumber } = await load("../../src/app/cli/define.ts");

const { histories, from, seed, without } = new Command("npm run simulate --")
  .option("--histories <count>", "how many to run", wholeNumber, 10_000)
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--seed <seed>", "replay one history, and print every step", wholeNumber)
  .addOption(new Option("--without <safeguard>", "remove one, to see it missed").choices(["claim", "token"]))
  .parse()
  .opts();
const { runHistory, describeFailure } = await load("history.js");

const seeds = seed === undefined ? Array.from({ length: histories }, (_, index) => from + index) : [seed];
const faults = {};
let steps = 0;
let failed = 0;
for (const each of seeds) {
  const history = await runHistory(each, { without });
  if (seed !== undefined) console.log(JSON.stringify(history.settings), ["", ...history.trace].join("\n"));
  if (history.problems.length > 0 && ++failed <= 10) console.log(describeFailure(history));
  steps += history.steps;
  for (const [fault, count] of Object.entries(history.faults)) faults[fault] = (faults[fault] ?? 0) + count;
  await new Promise(setImmediate);
}
for (const fault of Object.keys(faults).sort()) console.log(`${String(faults[fault]).padStart(8)}  ${fault}`);
console.log(`${seeds.length} histories, ${steps} steps, ${failed} broke the promise`);
process.exitCode = failed > 0 ? 1 : 0;
