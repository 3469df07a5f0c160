import { resume } from "../../../src/operations/brakes/pause.ts";
import { addOptOut } from "../../../src/operations/consent/consent.ts";
import { replay } from "../../../src/operations/deliveries/replay.ts";
import { importGrants } from "../../../src/operations/imports/import-grants.ts";
import { send } from "../../../src/operations/launches/send.ts";
import { acceptRestore } from "../../../src/operations/ledger/accept-restore.ts";
import { eraseMember } from "../../../src/operations/members/erase.ts";
import { LEASE_MS } from "../../../src/pipeline/deliver/leases.ts";
import { entriesOf } from "../entries.js";
import { PERIOD } from "../scenario.js";
import { Deployment } from "./deployment.js";
import { brokenPromises } from "./promise.js";

/** No worker still sends what it claimed before a restore began. */
const RESTORE_MS = LEASE_MS + 1000;

const fileOf = (members) => ({
  name: "members",
  async *batches() {
    yield members.map((member, index) => ({ line: index + 2, member }));
  },
});

/** An operator who makes mistakes one after another, while launches and workers go on, and then mends them. */
export class CarelessShop {
  /** What the operator was told had been done. */
  #diary = { refusals: [], standstills: [], problems: [] };
  #world;
  #deployment;
  #backup;
  /** The people whose rows say no to mail. */
  #unsubscribed = new Set();

  #steps = {
    "send a file": () => this.#deployment.track(this.#sendCarelessFile()),
    "submit events": () => this.#deployment.track(this.#submitEvents()),
    replay: () => this.#deployment.track(this.#deployment.background("replay", replayAll)),
    "opt out": () =>
      this.#refuse({ kind: "opt-out", channel: this.#world.dice.pick(undefined, "push", "mail") }),
    "opt out of push": () => this.#refuse({ kind: "opt-out", channel: "push" }),
    erase: () => this.#refuse({ kind: "erasure" }),
    "rename the campaign": () => this.#deployment.edit({ campaign: "renamed" }),
    "add the campaign's formerly": () => this.#deployment.edit({ campaign: "explained" }),
    "rename the channel": () => this.#deployment.edit({ channel: "renamed" }),
    "add the channel's formerly": () => this.#deployment.edit({ channel: "explained" }),
    "change the account": () => this.#deployment.edit({ account: "second" }),
    "raise the budget": () => this.#deployment.edit({ budget: "raised" }),
    "back up": async () => {
      await this.#perhapsInMidRun();
      this.#backup = { ledger: this.#world.ledger.backup(), at: this.#world.timeline.now };
    },
    restore: () => this.#restore(),
  };

  constructor(world) {
    this.#world = world;
    this.#deployment = new Deployment(world);
  }

  /** Each launch stages its own file. */
  async stage() {}

  async run() {
    const { scenario, timeline, dice, weather } = this.#world;
    for (let count = 0; count < scenario.workers; count++)
      this.#deployment.track(this.#deployment.keepWorker());
    for (const step of scenario.steps) {
      weather.count(`operator: ${step}`);
      weather.note("operator", `STEP ${step}`);
      await this.#steps[step]();
      await timeline.sleep(dice.between(0, scenario.paceMs));
    }
    await timeline.sleep(dice.between(0, 2000));
    weather.calm();
    await this.#deployment.close();
    await timeline.sleep(Math.max(0, this.#world.ledgerDownUntil - timeline.now));
    // The pause of an acceptance that timed out may commit after the resume. The operator then sees it in `status`.
    await this.#resumeAll();
    await this.#sendMendedFile();
  }

  brokenPromises() {
    return brokenPromises(this.#world, this.#diary);
  }

  #carelessId({ ids }) {
    const { dice, scenario } = this.#world;
    return dice.chance(scenario.damage) ? dice.pick(...ids) : ids[0];
  }

  #carelessRow(person) {
    const { dice, scenario } = this.#world;
    return {
      member_id: this.#carelessId(person),
      ...(!dice.chance(scenario.damage) && { email: person.email }),
      ...this.#consentOf(person),
    };
  }

  #consentOf(person) {
    return this.#unsubscribed.has(person) && { accepts_email_marketing: false };
  }

  /** With their address, and under the id that Ichido knows them by. */
  async #correctRow(person) {
    const member_id = (await this.#knownId(person)) ?? person.ids[0];
    return { member_id, email: person.email, ...this.#consentOf(person) };
  }

  /** The id that a refusal would name: the one in the ledger. */
  async #knownId({ ids }) {
    const [grant] = await this.#world.ledger.members.grantsOf(ids);
    return grant?.member.member_id;
  }

  async #sendCarelessFile() {
    const { dice, scenario, weather } = this.#world;
    const rows = scenario.people
      .filter((_, at) => at === 0 || dice.chance(0.8))
      .map((person) => this.#carelessRow(person));
    const request = { period: PERIOD, audience: fileOf(rows), skipInvalid: dice.chance(0.8) };
    weather.note("operator", `sends ${JSON.stringify(rows)}`);
    // Each such refusal needs a new admission by somebody else, so more of them mean that the advice is useless.
    for (let tries = 0; tries <= rows.length; tries++) {
      const { refusal } = await this.#deployment.background("launch", (context, { names, signal }) =>
        send(context, { ...request, campaign: names.campaign, signal }),
      );
      if (!refusal?.message.includes("Run this again")) return;
    }
    this.#diary.problems.push("a file is refused again and again with the advice to run it again");
  }

  /** At least once, as a message queue does. */
  async #submitEvents() {
    const { timeline, dice, scenario, weather, project } = this.#world;
    const person = dice.pick(...scenario.people);
    const events = [person, person, dice.pick(...scenario.people)].map((each) => ({
      campaign: project.names.campaign,
      period: PERIOD,
      ...this.#carelessRow(each),
    }));
    for (let acknowledged = false; !this.#deployment.closing && (!acknowledged || dice.chance(0.3)); ) {
      const results = await this.#deployment.submit(events);
      if (results)
        weather.note(
          "events",
          results.map(({ status }, at) => `${events[at].member_id} ${status}`).join(", "),
        );
      acknowledged ||= results?.every(({ status }) => status !== "retry");
      await timeline.sleep(dice.between(20, 2000));
    }
  }

  /** Often waits for a launch to be under way. Returns the people whose messages are unfinished. */
  async #perhapsInMidRun() {
    const { dice, scenario, timeline, ledger } = this.#world;
    const until = timeline.now + dice.pick(0, 2000);
    for (;;) {
      const unfinished = (await entriesOf(ledger)).filter(({ delivery }) =>
        ["pending", "sending"].includes(delivery.state),
      );
      if (unfinished.length > 0 || timeline.now >= until)
        return scenario.people.filter(({ ids }) =>
          unfinished.some(({ grant }) => ids.includes(grant.member.member_id)),
        );
      await timeline.sleep(50);
    }
  }

  async #refuse(wish) {
    const { dice, scenario, timeline } = this.#world;
    const waiting = await this.#perhapsInMidRun();
    const refusal = { ...wish, person: dice.pick(...(waiting.length > 0 ? waiting : scenario.people)) };
    // No command puts a consent column back after a restore.
    const byColumn =
      wish.channel === "mail" && refusal.person.tellsTheShop && !scenario.steps.includes("restore");
    if (byColumn && (await this.#sendWithNo(refusal.person))) refusal.kind = "answer of no";
    else await this.#record(refusal);
    this.#diary.refusals.push({ ...refusal, at: timeline.now });
  }

  /** The person is queued, and then comes again with a no in the consent column. Returns whether Ichido took that. */
  async #sendWithNo(person) {
    this.#world.weather.count("a no in a consent column");
    await this.#queue(person);
    this.#unsubscribed.add(person);
    return this.#queue(person);
  }

  async #queue(person) {
    const request = { period: PERIOD, audience: fileOf([await this.#correctRow(person)]), detach: true };
    const { refusal } = await this.#deployment.command("launch", (context, { names }) =>
      send(context, { ...request, campaign: names.campaign }),
    );
    return !refusal;
  }

  /** Records an opt-out or an erasure. If Ichido asks which member is meant, the operator gives the id that it names. */
  async #record({ kind, person, channel }) {
    const run =
      (memberId) =>
      (context, { names, process }) => {
        this.#world.weather.note(process.name, `${memberId} on ${channel ?? "every channel"}`);
        return kind === "erasure"
          ? eraseMember(context, { memberId })
          : addOptOut(context, { memberId, channel: names[channel] });
      };
    let memberId = this.#carelessId(person);
    for (let tries = 0; tries < 3; tries++) {
      const { refusal } = await this.#deployment.command(kind, run(memberId));
      if (!refusal) return;
      [, memberId] = /looks like members? "(.+?)"/.exec(refusal.message) ?? [];
      if (!memberId) throw refusal;
    }
    throw new Error(`The ${kind} of ${person.ids[0]} is refused with every id.`);
  }

  /** A command that must not be refused. */
  async #must(role, run) {
    const { result, refusal } = await this.#deployment.command(role, run);
    if (refusal) throw refusal;
    return result;
  }

  /** Puts the backup in place, and does as Ichido then says. If it says nothing, the operator does nothing. */
  async #restore() {
    const world = this.#world;
    const { timeline, dice, weather } = world;
    world.ledger = this.#backup.ledger;
    world.ledgerDownUntil = Math.max(world.ledgerDownUntil, timeline.now + RESTORE_MS);
    world.witness.forget();
    await timeline.sleep(RESTORE_MS);
    if (!(await this.#must("status", ({ ledger }) => ledger.continuity.restore()))) return;

    weather.count("restore noticed");
    const standstill = { from: timeline.now, entries: await entriesOf(world.ledger) };
    this.#diary.standstills.push(standstill);
    if (dice.chance(0.5)) this.#steps["send a file"]();
    await timeline.sleep(dice.between(0, 3000));
    standstill.grew = (await entriesOf(world.ledger)).length > standstill.entries.length;
    await this.#putBackGrants();
    for (const refusal of this.#diary.refusals) await this.#record(refusal);
    standstill.until = timeline.now;
    await this.#must("accept", (context) => acceptRestore(context));
    await this.#resumeAll();
  }

  async #resumeAll() {
    for (const { campaign } of await this.#world.ledger.brakes.pauses())
      await this.#must("resume", (context) => resume(context, { campaign }));
  }

  /** From the provider's log, which holds each code that may have reached somebody since the backup. */
  async #putBackGrants() {
    const { provider, scenario } = this.#world;
    const rows = [];
    for (const person of scenario.people) {
      const request = provider.requests.find(
        ({ memberId, claimedAt }) => person.ids.includes(memberId) && claimedAt >= this.#backup.at,
      );
      if (request) rows.push({ member_id: request.memberId, code: request.code });
    }
    if (rows.length === 0) return;
    const run = (context, { names }) =>
      importGrants(context, { campaign: names.campaign, period: PERIOD, file: fileOf(rows) });
    const { refusal } = await this.#deployment.command("import", run);
    if (!refusal) return;
    if (!refusal.message.includes("formerly")) throw refusal;
    this.#steps["add the campaign's formerly"]();
    await this.#must("import", run);
  }

  async #sendMendedFile() {
    const rows = [];
    for (const person of this.#world.scenario.people) rows.push(await this.#correctRow(person));
    const request = { period: PERIOD, audience: fileOf(rows) };
    await this.#must("launch", (context, { names }) =>
      send(context, { ...request, campaign: names.campaign }),
    );
    await this.#must("replay", replayAll);
  }
}

const replayAll = (context, { names, signal }) => replay(context, { campaign: names.campaign, signal });
