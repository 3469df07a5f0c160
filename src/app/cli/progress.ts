import { DELIVERY_STATES } from "../../domain/deliveries/delivery.ts";
import { type DeliveryCounts, unfinished } from "../../operations/campaigns/status.ts";
import type { Clock } from "../../support/clock.ts";
import { count } from "./print.ts";

export interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

const BAR_WIDTH = 24;
const RATE_WINDOW_MS = 5000;

/** A line that rewrites itself on a terminal, and an occasional line in a log. */
export class ProgressBar {
  readonly #screen: Screen;
  readonly #clock: Clock;
  readonly #everyMs: number;
  readonly #samples: { at: number; done: number }[] = [];
  #expected = 0;
  #drawnAt: number;

  constructor(screen: Screen, clock: Clock) {
    this.#screen = screen;
    this.#clock = clock;
    this.#everyMs = screen.isTTY ? 100 : 10_000;
    this.#drawnAt = clock.elapsed();
  }

  reading(rows: number): void {
    this.#draw(`Checking the audience: ${count(rows)} rows`);
  }

  /** Sets the expected total. The ledger counts only admitted members, so the total would otherwise keep rising. */
  expect(deliveries: number): void {
    this.#expected = deliveries;
  }

  sending(counts: DeliveryCounts): void {
    const at = this.#clock.elapsed();
    const admitted = DELIVERY_STATES.reduce((sum, state) => sum + counts[state], 0);
    const done = admitted - unfinished(counts);
    const total = Math.max(admitted, this.#expected);
    this.#samples.push({ at, done });
    while (at - (this.#samples[1]?.at ?? at) > RATE_WINDOW_MS) this.#samples.shift();

    const [first = { at, done }] = this.#samples;
    const perSecond = at > first.at ? (1000 * (done - first.done)) / (at - first.at) : 0;
    const filled = total > 0 ? Math.floor((BAR_WIDTH * done) / total) : 0;
    const pace =
      perSecond > 0
        ? `${count(Number(perSecond.toPrecision(3)))}/s  ${clockTime((total - done) / perSecond)} left`
        : "waiting";
    this.#draw(`${"█".repeat(filled).padEnd(BAR_WIDTH, "░")}  ${count(done)} of ${count(total)}  ${pace}`);
  }

  clear(): void {
    if (this.#screen.isTTY) this.#screen.write("\r\x1b[K");
  }

  #draw(line: string): void {
    const now = this.#clock.elapsed();
    if (now - this.#drawnAt < this.#everyMs) return;
    this.#drawnAt = now;
    // The cursor is left at the start of the line, so that a warning overwrites the bar.
    this.#screen.write(
      this.#screen.isTTY ? `\x1b[K${line.slice(0, (this.#screen.columns || 80) - 1)}\r` : `${line}\n`,
    );
  }
}

export function clockTime(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
