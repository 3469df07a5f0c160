import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const HEAP = new URL("../../dist/app/heap.js", import.meta.url);

/** The young generation's size in MiB after many objects have survived in it, with Node 24's maximum. */
async function youngMiBAfter(prelude) {
  const script = `
    import { getHeapSpaceStatistics } from "node:v8";
    const heap = await import("${HEAP}");
    const config = { subscriptions: [], channels: {} };
    ${prelude};
    const kept = [];
    for (let made = 0; made < 15_000_000; made++) {
      kept[made % 100_000] = { made };
      if (made % 10_000 === 0) await new Promise(setImmediate);
    }
    const young = getHeapSpaceStatistics().find((space) => space.space_name === "new_space");
    console.log((young.space_used_size + young.space_available_size) / 2 ** 20);`;
  const flags = ["--max-semi-space-size=64", "--no-allocation-site-pretenuring", "--input-type=module"];
  return Number((await promisify(execFile)(process.execPath, [...flags, "--eval", script])).stdout);
}

test("the command keeps the young generation small, where Node would let it grow", async () => {
  expect(await youngMiBAfter("heap.tuneHeap()")).toBeLessThanOrEqual(16);
});

test("the library does so only while its work lasts", async () => {
  expect(
    await youngMiBAfter("void heap.withSmallHeap(config, () => new Promise(() => {}))"),
  ).toBeLessThanOrEqual(16);
  expect(await youngMiBAfter("await heap.withSmallHeap(config, async () => {})")).toBeGreaterThan(16);
});
