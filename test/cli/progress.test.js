import { expect, test } from "vitest";
import { ProgressBar } from "../../src/app/cli/progress.ts";

const NONE = { pending: 0, sending: 0, sent: 0, unknown: 0, failed: 0, skipped: 0, cancelled: 0 };

/** What a bar writes for a run of 10,000, given the number sent at each second. */
function drawn(screen, sentBySecond) {
  const written = [];
  let elapsed = 0;
  const bar = new ProgressBar({ ...screen, write: (text) => written.push(text) }, { elapsed: () => elapsed });
  bar.expect(10_000);
  for (const sent of sentBySecond) {
    bar.sending({ ...NONE, sent, pending: 100 });
    elapsed += 1000;
  }
  return written;
}

test("on a terminal it shows this run's rate and the time left", () => {
  expect(drawn({ isTTY: true }, [4900, 4950, 5000]).at(-1)).toMatch(
    /█{12}░{12} +5,000 of 10,000 +50\/s +1m 40s left\r$/,
  );
});

test("it says when nothing is moving", () => {
  expect(drawn({ isTTY: true }, [0, ...Array(9).fill(500)]).at(-1)).toContain("500 of 10,000  waiting");
});

test("in a log it is an occasional plain line", () => {
  const seconds = Array.from({ length: 25 }, (_, second) => 10 * second);
  expect(drawn({}, seconds)).toEqual([
    expect.stringMatching(/^░+ +100 of .*\n$/),
    expect.stringContaining("200 of"),
  ]);
});
