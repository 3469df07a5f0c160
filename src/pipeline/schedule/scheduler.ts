import { randomUUID } from "node:crypto";
import { catchUp, lease, leasedTo, nextToLaunch } from "../../domain/schedules/decisions.ts";
import { plansOf, type SchedulePlan } from "../../domain/schedules/plan.ts";
import { type Firing, NEVER_FIRED, type ScheduleState } from "../../domain/schedules/state.ts";
import { isUnavailable, messageOf } from "../../support/errors.ts";
import { isoTime } from "../../support/time.ts";
import { Wakeup } from "../../support/wakeup.ts";
import type { PipelineContext } from "../context.ts";
import { unexplainedCampaigns } from "../names/name-history.ts";
import type { LaunchDue } from "./fire.ts";
import { fire } from "./fire.ts";

/** How often it looks for launches that other processes have left, and for retries. */
const POLL_MS = 4000;
/** How often the current time is stored, so that an edited cron does not fire for past times. */
const RECORD_EVERY_MS = 30_000;
const LAUNCHES_AT_ONCE = 4;

/** Fires schedules. Every process runs one, and the ledger decides which of them launches each firing. */
export class Scheduler {
  readonly #context: PipelineContext;
  readonly #onAdmitted: () => void;
  readonly #launchDue: LaunchDue;
  readonly #wakeup: Wakeup;
  readonly #stopping = new AbortController();
  readonly #launches = new Map<string, Promise<void>>();
  /** The time of the last check. A schedule that is new to the ledger starts from here. */
  #lookedAt: number;
  #loop: Promise<void> | undefined;

  constructor(context: PipelineContext, launchDue: LaunchDue, onAdmitted: () => void) {
    this.#context = context;
    this.#onAdmitted = onAdmitted;
    this.#launchDue = launchDue;
    this.#wakeup = new Wakeup(context.clock);
    this.#lookedAt = context.clock.now();
  }

  /** Resolves once the ledger knows of every schedule, so that downtime from then on is caught up. */
  async start(): Promise<void> {
    await this.#forgetRemoved();
    await this.look();
    this.#loop = this.#run();
  }

  /** Launches under way stop after their current page, and are left for the next process. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#wakeup.call();
    await this.#loop;
    await this.launchesEnded();
  }

  async launchesEnded(): Promise<void> {
    await Promise.all(this.#launches.values());
  }

  /** Records what has fallen due, and starts the launches that this process wins. */
  async look(): Promise<void> {
    const now = this.#context.clock.now();
    const plans = plansOf(this.#context);
    // Firestore bills every read, so a project with nothing to launch asks nothing.
    const states = plans.length > 0 ? await this.#context.ledger.schedules.all() : undefined;
    for (const plan of plans) await this.#checkSchedule(plan, states?.get(plan.campaign) ?? null, now);
    this.#lookedAt = now;
  }

  async #run(): Promise<void> {
    let waitMs = this.#untilNextLook();
    for (;;) {
      await this.#wakeup.wait(waitMs);
      if (this.#stopping.signal.aborted) return;
      waitMs = await this.look().then(
        () => this.#untilNextLook(),
        (error) => {
          this.#report(error);
          return POLL_MS;
        },
      );
    }
  }

  #untilNextLook(): number {
    const now = this.#context.clock.now();
    const dueTimes = plansOf(this.#context).map(
      ({ times }) => times?.after(this.#lookedAt) ?? Number.POSITIVE_INFINITY,
    );
    return Math.max(0, Math.min(now + POLL_MS, ...dueTimes) - now);
  }

  async #checkSchedule(plan: SchedulePlan, seen: ScheduleState | null, now: number): Promise<void> {
    const { ledger, clock } = this.#context;
    const token = randomUUID();
    const free =
      !this.#stopping.signal.aborted &&
      !this.#launches.has(plan.campaign) &&
      this.#launches.size < LAUNCHES_AT_ONCE;
    const decide = (stored: ScheduleState | null): ScheduleState => {
      const { firings, watchedUntil } = stored ?? NEVER_FIRED;
      const state = catchUp(
        plan,
        { firings, watchedUntil: watchedUntil ?? (plan.times && this.#lookedAt) },
        now,
      );
      const firing = free ? nextToLaunch(plan, state, now) : undefined;
      return firing ? lease(state, firing, token, clock.now()) : state;
    };
    if (!worthWriting(seen ?? NEVER_FIRED, decide(seen))) return;

    const state = await ledger.schedules.update(plan.campaign, decide);
    this.#reportSkipped(plan, seen ?? NEVER_FIRED, state);
    const firing = leasedTo(state, token);
    if (firing) this.#launches.set(plan.campaign, this.#launch(plan, firing, token));
  }

  async #launch(plan: SchedulePlan, firing: Firing, token: string): Promise<void> {
    await fire(this.#context, this.#launchDue, plan, { firing, token, signal: this.#stopping.signal }).catch(
      (error) => this.#report(error),
    );
    this.#launches.delete(plan.campaign);
    this.#onAdmitted();
    this.#wakeup.call();
  }

  /**
   * Stops watching schedules that were removed from the config, so that they do not catch up if they are
   * added again.
   */
  async #forgetRemoved(): Promise<void> {
    const { schedules } = this.#context.ledger;
    // A missing campaign may only have been renamed. It must catch up once `formerly` says so.
    if ((await unexplainedCampaigns(this.#context)).length > 0) return;
    for (const [campaign, { watchedUntil }] of await schedules.all()) {
      if (
        watchedUntil === null ||
        plansOf(this.#context).some((plan) => plan.campaign === campaign && plan.times)
      )
        continue;
      await schedules.update(campaign, (state) => ({ ...(state ?? NEVER_FIRED), watchedUntil: null }));
    }
  }

  #reportSkipped({ campaign }: SchedulePlan, before: ScheduleState, after: ScheduleState): void {
    const { config, logger } = this.#context;
    for (const { dueAt, skippedBecause: reason } of after.firings) {
      if (!reason || before.firings.some((firing) => firing.dueAt === dueAt && firing.skippedBecause))
        continue;
      logger.warn(
        { campaign, due: isoTime(dueAt, config.timezone), reason },
        "A scheduled launch was skipped",
      );
    }
  }

  #report(error: unknown): void {
    const level = isUnavailable(error) ? "warn" : "error";
    this.#context.logger[level](
      { cause: messageOf(error) },
      "The scheduler could not use the ledger, and will try again",
    );
  }
}

function worthWriting(before: ScheduleState, after: ScheduleState): boolean {
  const unrecordedMs = (after.watchedUntil ?? 0) - (before.watchedUntil ?? 0);
  return unrecordedMs >= RECORD_EVERY_MS || JSON.stringify(before.firings) !== JSON.stringify(after.firings);
}
