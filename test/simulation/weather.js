/** No fault begins after this, so that every history can be required to end. */
const STORM_MS = 90_000;
const LATEST_TIMER_MS = 900;

/** Decides when things go wrong, and keeps the trace. */
export class Weather {
  trace = [];
  /** How often each fault struck. */
  faults = {};
  #timeline;
  #dice;
  #rates;
  #faultsLeft;
  #eventfulAt = 0;

  constructor(timeline, dice, { faultRates, mostFaults }) {
    this.#timeline = timeline;
    this.#dice = dice;
    this.#rates = faultRates;
    this.#faultsLeft = mostFaults;
  }

  /** Whether something has just happened, so that a claim may well find work. */
  get eventful() {
    return this.#timeline.now - this.#eventfulAt < 5;
  }

  note(who, what) {
    this.#eventfulAt = this.#timeline.now;
    this.trace.push(`${String(this.#timeline.now).padStart(7)} ms  ${who}: ${what}`);
  }

  /** One of `faults`, or most often nothing. An idle poll is seldom hit, or polls would use up every fault. */
  strike(area, who, faults, { idle = false } = {}) {
    if (this.#faultsLeft === 0 || this.#timeline.now > STORM_MS) return undefined;
    if (!this.#dice.chance(this.#rates[area] / (idle ? 20 : 1))) return undefined;
    const fault = this.#dice.pick(...faults);
    this.#faultsLeft--;
    this.count(fault);
    this.note(who, `FAULT ${fault}`);
    return fault;
  }

  count(fault) {
    this.faults[fault] = (this.faults[fault] ?? 0) + 1;
  }

  calm() {
    this.#faultsLeft = 0;
  }

  /** A moment, about a lease, or well past one. */
  troubleMs() {
    const { pick, between } = this.#dice;
    return between(...pick([1, 3000], [11_000, 19_000], [19_000, 45_000]));
  }

  /** A timer may always fire late. Here they do so most while nothing happens, which spares many idle polls. */
  latenessMs() {
    const most = Math.min(this.#timeline.now - this.#eventfulAt, LATEST_TIMER_MS);
    return this.#dice.between(most >> 1, most);
  }
}
