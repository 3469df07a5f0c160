import { reissue, voidCoupon } from "../../../src/domain/coupons/checkout.ts";
import { codeKey } from "../../../src/domain/coupons/code.ts";
import { catchUpStores } from "../../../src/pipeline/stores/catch-up.ts";
import { isUnavailable } from "../../../src/support/errors.ts";
import { applyToStore } from "../../support/webhook-store.js";
import { entriesOf } from "../entries.js";
import { keepRunning } from "../platform.js";
import { CAMPAIGN, EPOCH } from "../scenario.js";
import { Shop, times } from "../shop.js";

const FAULTS = [
  "store request lost",
  "store reply lost",
  "store acts late",
  "store reply cut off",
  "store outage",
];
/** A message whose coupon was voided or replaced on its way may end like this. */
const AFTER_A_CHANGE = /was left skipped|is not the ledger's|another key or body/;

const reply = (status, body = "") => ({ kind: "reply", status, header: () => undefined, text: () => body });
const failure = (code) => ({ kind: "failure", written: true, code });

/** The shop's day with a store, which keeps its own books. */
export class StoreShop extends Shop {
  #world;
  #codes = new Map();
  /** The codes that have worked at some time, or were void before they could. */
  #known = new Set();
  #downUntil = 0;
  /** The old code of each member whose coupon was changed. */
  #changed = new Map();
  #problems = [];

  constructor(world) {
    super(world);
    this.#world = world;
    world.store = this;
    const { provider } = world;
    const exchange = provider.exchange.bind(provider);
    provider.exchange = (...request) => {
      const before = provider.requests.length;
      const answer = exchange(...request);
      for (const { memberId, code } of provider.requests.slice(before))
        if (!this.#known.has(code))
          this.#problems.push(`${memberId} was told of a code before the store had it`);
      return answer;
    };
  }

  exchange(sender, { body }, timeoutMs) {
    const { timeline, dice, weather, scenario } = this.#world;
    const posted = JSON.parse(body);
    const fault = weather.strike("store", sender.name, FAULTS);
    if (fault === "store outage") this.#downUntil = timeline.now + weather.troubleMs();
    return new Promise((resolve) => {
      const answer = (result, delayMs) => timeline.after(delayMs, () => sender.resume(() => resolve(result)));
      const someMs = () => dice.between(0, scenario.providerMs) >> 1;
      if (timeline.now < this.#downUntil) return answer(reply(503), someMs());
      const timesOut = fault === "store request lost" || fault === "store acts late";
      if (timesOut) answer(failure("timeout"), timeoutMs);
      if (fault === "store request lost") return;
      timeline.after(timesOut ? timeoutMs + weather.troubleMs() : someMs(), () => {
        const result = applyToStore(this.#codes, posted);
        for (const { code } of posted.coupons) if (posted.action === "create") this.#known.add(code);
        weather.note("store", `${posted.action}s for ${posted.coupons.map(({ member_id }) => member_id)}`);
        if (fault === "store reply lost") answer(failure("ECONNRESET"), someMs());
        else if (!timesOut)
          answer({ ...reply(200, JSON.stringify(result)), cutOff: fault !== undefined }, someMs());
      });
    });
  }

  business() {
    return Promise.all([
      super.business(),
      ...times(this.#world.scenario.changes, (turn) => this.#change(turn)),
    ]);
  }

  async run() {
    await super.run();
    await keepRunning(this.#world, "catch-up", ({ context }) =>
      catchUpStores(context, {}).then(
        (left) => left.length === 0,
        (error) => (isUnavailable(error) ? false : Promise.reject(error)),
      ),
    );
  }

  async #change(turn) {
    const { timeline, dice, weather, scenario } = this.#world;
    await timeline.sleep(dice.between(0, dice.pick(300, 3000, 20_000)));
    const memberId = `m${dice.between(1, scenario.audience)}`;
    const voids = dice.chance(0.5);
    await keepRunning(this.#world, "operator", async ({ name, context: { ledger } }) => {
      try {
        for await (const [entry] of ledger.records.entries({ campaign: CAMPAIGN, memberId })) {
          if (!entry || this.#changed.has(memberId)) continue;
          const { code, expiresAt } = entry.grant.coupon;
          await ledger.coupons.change(codeKey(code), (record) => {
            if (this.#changed.has(memberId)) return null;
            const now = EPOCH + timeline.now;
            this.#changed.set(memberId, code);
            weather.note(name, `${voids ? "voids" : "reissues"} the coupon of ${memberId}`);
            const next = { code: `NEW-${turn}`, expiresAt };
            return (voids ? voidCoupon(record, null, now) : reissue(record, next, null, now)).change;
          });
        }
        return true;
      } catch (error) {
        if (isUnavailable(error)) return false;
        throw error;
      }
    });
  }

  /** A batch in doubt cannot be repeated once the coupon of any of its members has changed. */
  #inChangedBatches(entries) {
    const changed = entries.filter(({ grant }) => this.#changed.has(grant.member.member_id));
    const keys = new Set(changed.map(({ delivery }) => delivery.batchKey));
    return entries
      .filter(({ delivery }) => delivery.batchKey && keys.has(delivery.batchKey))
      .map(({ grant, delivery }) => `${grant.member.member_id} on ${delivery.channel}`);
  }

  async brokenPromises() {
    const entries = await entriesOf(this.#world.ledger);
    const stranded = this.#inChangedBatches(entries);
    const isExpected = (problem) =>
      stranded.some((message) => problem.startsWith(`${message} is unknown (batch_changed)`)) ||
      (this.#changed.has(problem.split(" ")[0]) && AFTER_A_CHANGE.test(problem));
    const problems = [
      ...this.#problems,
      ...(await super.brokenPromises()).filter((each) => !isExpected(each)),
    ];
    const expected = new Map(Array.from(this.#changed.values(), (code) => [code, "void"]));
    for (const { grant } of entries) expected.set(grant.coupon.code, grant.coupon.closed ?? "active");
    for (const [code, state] of expected) {
      const found = this.#codes.get(code)?.state ?? "missing";
      if (found !== state) problems.push(`a code that should be ${state} is ${found} at the store`);
    }
    if (this.#codes.size > expected.size) problems.push("the store has a code that the ledger lacks");
    return problems;
  }
}
