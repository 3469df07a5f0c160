import type { DeliverOptions, DeliveryReport } from "../../operations/deliveries/deliver.ts";
import { systemClock } from "../../support/clock.ts";
import type { ProjectOptions } from "./define.ts";
import { EXIT, exitCodeOfError } from "./exit.ts";
import { print } from "./print.ts";
import { ProgressBar } from "./progress.ts";
import { stopSignal } from "./stop-signal.ts";
import { describeEnding, describeStatus } from "./views/status.ts";
import { parseWait } from "./wait-flag.ts";

export interface DeliveryFlags extends ProjectOptions {
  detach?: boolean;
  wait?: string;
}

/** What every command that delivers shares: the staged stop, the progress bar, the summary and the exit code. */
export async function delivering<Report extends DeliveryReport>(
  flags: DeliveryFlags,
  work: (options: DeliverOptions, bar: ProgressBar) => Promise<Report>,
  headline: (report: Report, seconds: number) => string[],
  leftUndone: (report: Report) => boolean = () => false,
): Promise<number> {
  const waitMs = flags.wait === undefined ? undefined : parseWait(flags.wait);
  const signal = stopSignal();
  const bar = new ProgressBar(process.stderr, systemClock);
  const startedAt = systemClock.elapsed();
  const options = { detach: flags.detach, waitMs, signal, onDeliveries: bar.sending.bind(bar) };
  const report = await work(options, bar).finally(() => bar.clear());

  const seconds = Math.round(systemClock.elapsed() - startedAt) / 1000;
  print(flags, { ...report, seconds }, () => [
    ...headline(report, seconds),
    ...describeStatus(report),
    ...describeEnding(report),
  ]);
  if (flags.json) for (const line of describeEnding(report)) console.error(line);

  const { failed, unknown, cancelled } = report.deliveries;
  if (report.ending === "stopped") return exitCodeOfError(signal.reason);
  if (report.ending === "waiting") return EXIT.waiting;
  return leftUndone(report) || (report.ending === "finished" ? failed + unknown : 0) + cancelled > 0
    ? EXIT.attention
    : EXIT.done;
}
