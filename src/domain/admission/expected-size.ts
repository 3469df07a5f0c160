/** An audience is refused when it is more than this many times larger, or smaller, than expected. */
const TOLERANCE = 2;

export type ExpectedSize = number | { min?: number | undefined; max?: number | undefined };

/** Why an audience of this size looks like a mistake, or null if it does not. */
export function sizeProblem(expected: ExpectedSize | undefined, members: number): string | null {
  if (expected === undefined) return null;
  const { min = 0, max = Number.POSITIVE_INFINITY } =
    typeof expected === "number"
      ? { min: Math.ceil(expected / TOLERANCE), max: expected * TOLERANCE }
      : expected;
  if (members >= min && members <= max) return null;
  const count = (value: number): string => value.toLocaleString("en");
  const limit = members < min ? `at least ${count(min)}` : `at most ${count(max)}`;
  const wanted = typeof expected === "number" ? `about ${count(expected)}` : limit;
  return `the audience has ${count(members)} members, and ${wanted} are expected`;
}
