import { randomInt } from "node:crypto";
import { systemClock } from "../../../support/clock.ts";
import { IchidoError } from "../../../support/errors.ts";
import { drill } from "../../../tools/drill/drill.ts";
import { DRILL_CHANNELS } from "../../../tools/drill/tally.ts";
import { openContext } from "../../open-context.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { count, plural, print } from "../print.ts";
import { ProgressBar } from "../progress.ts";
import { stopSignal } from "../stop-signal.ts";
import { describeDrill } from "../views/drill.ts";

interface DrillFlags extends ProjectOptions {
  members: number;
  kills: number;
  database?: string;
  seed?: number;
}

const FEWEST_MEMBERS = 1000;
const MOST_MEMBERS = 10_000_000;
/** With fewer members for each kill, the work would end before the last kill. */
const MEMBERS_PER_KILL = 200;

export async function run(flags: DrillFlags): Promise<number> {
  checkSize(flags);
  const { members, kills, database, seed = randomInt(1_000_000) } = flags;
  const signal = stopSignal(() => console.error("\nStopping the drill, and cleaning up."));
  const bar = new ProgressBar(process.stderr, systemClock);
  bar.expect(members * DRILL_CHANNELS.length);
  console.error(`A drill of ${count(members)} made-up members and ${plural(kills, "kill")}, seed ${seed}.`);

  const startedAt = systemClock.elapsed();
  const report = await drill({
    members,
    kills,
    database,
    seed,
    signal,
    open: openContext,
    onProgress: ({ deliveries }) => bar.sending(deliveries),
  }).finally(() => bar.clear());
  const seconds = Math.round((systemClock.elapsed() - startedAt) / 1000);
  print(flags, { ...report, seconds }, describeDrill);
  return report.broken.length > 0 ? EXIT.error : EXIT.done;
}

function checkSize({ members, kills }: DrillFlags): void {
  if (members < FEWEST_MEMBERS || members > MOST_MEMBERS)
    throw new IchidoError("usage", `--members: choose from ${FEWEST_MEMBERS} to ${MOST_MEMBERS}.`);
  if (kills * MEMBERS_PER_KILL > members)
    throw new IchidoError("usage", `--kills ${kills} needs --members ${kills * MEMBERS_PER_KILL} or more.`);
}
