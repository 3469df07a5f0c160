import fc from "fast-check";
import { expect } from "vitest";
import { PAGE_ROWS } from "../../src/pipeline/stage/staging.ts";
import { SEND, startCommand } from "../support/project.js";
import { CONCURRENCY, expectBooksToBalance, startShop } from "./books.js";

/** Two pages of admission. */
const MEMBERS = PAGE_ROWS + 100;
const PRELOAD = new URL("kill-at-statement.js", import.meta.url).href;

const upTo = (max) => fc.integer({ min: 1, max });
const statement = (text, nth) => fc.record({ text: fc.constant(text), nth, afterMs: fc.nat(15) });
const request = fc.record({ request: upTo(400) });
const KILL_POINTS = fc.tuple(
  statement("insert into ichido.audience_pages", upTo(2)),
  statement("ichido.commit_admission", upTo(2)),
  request,
  statement("ichido.write_deliveries", upTo(5)),
  request,
);

async function runUntilKilled({ project, atRequest }, point) {
  const env = point.text && { NODE_OPTIONS: `--import ${PRELOAD}`, KILL_AT_STATEMENT: JSON.stringify(point) };
  const { child, done } = startCommand(SEND, { cwd: project.folder, env });
  if (point.request) void atRequest(point.request, () => child.kill("SIGKILL"));
  expect(await done, JSON.stringify(point)).toMatchObject({ signal: "SIGKILL" });
}

/** Kills `send` while it stages, admits, sends and settles, and then lets it finish. */
export async function killedAgainAndAgain({ ledger, dedupes, seed }) {
  const shop = await startShop({ ledger, dedupes, members: MEMBERS });
  const [points] = fc.sample(KILL_POINTS, { seed, numRuns: 1, unbiased: true });
  // An embedded ledger would pass to this process, and then no kill would reach it.
  const watcher = ledger === "postgres" && !dedupes ? await shop.project.open() : undefined;

  let inDoubt = 0;
  for (const point of points) {
    await runUntilKilled(shop, point);
    if (!watcher) continue;
    const { sending, unknown } = (await watcher.status({ campaign: "birthday" })).deliveries;
    expect(sending + unknown - inDoubt).toBeLessThanOrEqual(CONCURRENCY);
    inDoubt = sending + unknown;
  }

  const { code, stderr } = await shop.project.run(...SEND);
  // The first kill comes before anything is claimed.
  const mostUnknown = dedupes ? 0 : CONCURRENCY * (points.length - 1);
  const { unknown } = await expectBooksToBalance(shop, { mostUnknown });
  expect(code, stderr).toBe(dedupes ? 0 : 3);
  // Shows that the kills caught messages in flight.
  expect(dedupes ? shop.receiver.requests.length - MEMBERS : unknown).toBeGreaterThan(0);
}
