import { Cron } from "croner";
import { DateTime } from "luxon";

/** The due times of a cron pattern in a time zone. */
export class CronTimes {
  readonly #cron: Cron;
  readonly #zone: string;

  /** Throws for a pattern that cannot be read. */
  constructor(pattern: string, zone: string) {
    // A fixed time fires once on a day when the clocks change, even in a list such as `30 2,14`.
    this.#cron = new Cron(pattern, { timezone: zone, mode: "5-or-6-parts", fixedTimeRule: "no-wildcard" });
    this.#zone = zone;
  }

  after(time: number): number | null {
    return this.#cron.nextRun(new Date(time))?.getTime() ?? null;
  }

  /** The last due time of each day, later than `from` and up to `to`, oldest first. Its cost grows only with the days. */
  lastOfEachDay(from: number, to: number): number[] {
    const byDay = new Map<string | null, number>();
    let before = (Math.floor(to / 1000) + 1) * 1000;
    for (;;) {
      const due = this.#cron.previousRuns(1, new Date(before))[0]?.getTime();
      if (due === undefined || due <= from) return [...byDay.values()].reverse();
      const local = DateTime.fromMillis(due, { zone: this.#zone });
      // Where clocks go back to midnight, a day starts twice.
      if (!byDay.has(local.toISODate())) byDay.set(local.toISODate(), due);
      before = Math.min(due, local.startOf("day").toMillis());
    }
  }
}
