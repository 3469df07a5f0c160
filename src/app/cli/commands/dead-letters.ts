import {
  type DeadLetter,
  listDeadLetters,
  type ReplayedLetter,
  replayDeadLetters,
} from "../../../operations/pubsub/dead-letters.ts";
import { IchidoError } from "../../../support/errors.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { count, plural, print } from "../print.ts";
import { inProject } from "../project.ts";
import { parseWait } from "../wait-flag.ts";

interface Flags extends ProjectOptions {
  limit: number;
  wait: string;
  kind?: DeadLetter["kind"];
  discard?: boolean;
}

const LARGEST_LIMIT = 100_000;

export async function runList(flags: Flags): Promise<number> {
  const options = optionsOf(flags);
  const letters = await inProject(flags, (context) => listDeadLetters(context, options));
  print(flags, letters, () => [
    ...letters.map(describe),
    plural(letters.length, "dead letter") + limitNote(flags, letters),
  ]);
  return EXIT.done;
}

export async function runReplay(flags: Flags): Promise<number> {
  const options = { ...optionsOf(flags), kind: flags.kind, discard: flags.discard };
  const letters = await inProject(flags, (context) => replayDeadLetters(context, options));
  const having = (test: (letter: ReplayedLetter) => boolean): string => count(letters.filter(test).length);
  print(flags, letters, () => [
    ...letters.filter(({ reason }) => reason !== null).map(describe),
    `${having(({ outcome }) => outcome === "issued")} replayed, ${having(({ outcome }) => outcome === "done")} done already, ` +
      `${having(({ outcome, removed }) => outcome === "rejected" && removed)} discarded, ${having(({ removed }) => !removed)} left${limitNote(flags, letters)}`,
  ]);
  return letters.every(({ removed }) => removed) ? EXIT.done : EXIT.attention;
}

function optionsOf({ limit, wait }: Flags): { limit: number; quietMs: number } {
  if (limit < 1 || limit > LARGEST_LIMIT)
    throw new IchidoError("usage", `--limit: write a number from 1 to ${LARGEST_LIMIT}.`);
  return { limit, quietMs: parseWait(wait) };
}

const limitNote = ({ limit }: Flags, { length }: readonly unknown[]): string =>
  length < limit ? "" : "; there may be more than --limit";

/** The publisher controls this text, so control characters are removed before it reaches the terminal. */
function describe({ at, kind, subscription, memberId, reason }: DeadLetter): string {
  const what = [
    kind,
    subscription && `from ${subscription}`,
    memberId && `for member ${memberId.slice(0, 64)}`,
  ];
  return `${at}  ${what.filter(Boolean).join(" ")}: ${reason ?? "no reason was recorded"}`.replace(
    /\p{Cc}/gu,
    " ",
  );
}
