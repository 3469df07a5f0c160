import type { Outcome } from "../../../domain/channels/outcome.ts";

// Only their order ties a pipeline's replies to its requests, and some servers get the order wrong. These rules give
// outcomes that are true in whatever order the replies came.

export const isAccepted = ({ kind }: Outcome): boolean => kind === "accepted";

/** The outcomes of a pipeline's requests. Undefined if each must be sent again alone, to find out. */
export function outcomesOfPipeline(
  answers: readonly Outcome[],
  { timeIsUp }: { timeIsUp: boolean },
): readonly Outcome[] | undefined {
  if (answers.every(isAccepted) || answers.every(({ kind }) => kind === "retry")) return answers;
  const obstacle = answers.find(asksForPause) ?? answers.find((answer) => timeIsUp && !isAccepted(answer));
  return obstacle && answers.map(() => inDoubt(obstacle));
}

/** The first try of a request may have worked. So a rejection counts only if the whole pipeline got the same answers twice. */
export function outcomesOfRepeats(firsts: readonly Outcome[], seconds: readonly Outcome[]): Outcome[] {
  const isSameAgain = seconds.every((second, at) => detailOf(second) === detailOf(firsts[at] as Outcome));
  return seconds.map((second) =>
    second.kind === "accepted" || (second.kind === "rejected" && isSameAgain) ? second : inDoubt(second),
  );
}

function inDoubt(cause: Outcome): Outcome {
  const retryAfterMs = "retryAfterMs" in cause ? cause.retryAfterMs : undefined;
  return { kind: "unknown", detail: `${detailOf(cause)}, in a pipeline`, retryAfterMs };
}

const detailOf = (outcome: Outcome): string | undefined =>
  outcome.kind === "accepted" ? undefined : outcome.detail;

const asksForPause = (outcome: Outcome): boolean =>
  (outcome.kind === "retry" && outcome.cause === "throttled") ||
  ("retryAfterMs" in outcome && outcome.retryAfterMs !== undefined);
