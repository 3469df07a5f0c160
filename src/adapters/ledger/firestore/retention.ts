import type { Expiry, GrantUse } from "../../../domain/deliveries/retention.ts";
import { slices } from "../../../support/collections.ts";
import { EDITS_PER_COMMIT } from "./changes.ts";
import type { GrantDoc } from "./grant-table.ts";
import { cohortKey, SHARDS } from "./ids.ts";
import type { Doc } from "./table.ts";
import type { RetentionTask, Tables } from "./tables.ts";
import type { Transaction } from "./transaction.ts";

interface Pass {
  cutoff: number;
  now: number;
  decide(use: GrantUse): Expiry;
}

/** The id of the task that looks for new cohorts. */
const LISTING = "cohorts";

/**
 * Grants have no index by time, and each read is billed. So the work is a list of tasks, each due once its `usedAt` is
 * before the cutoff. While none is due, a step costs one read.
 */
export class Retention {
  readonly #tables: Tables;
  #hasListing = false;

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  /** Returns whether anything was due. */
  async step(pass: Pass): Promise<boolean> {
    const { connection, retention, grants } = this.#tables;
    if (!this.#hasListing) await this.#addTasks(new Map([[LISTING, { usedAt: 0 }]]));
    this.#hasListing = true;

    const firstDue = (most: number): Promise<Doc<RetentionTask>[]> =>
      connection.find(retention, (all) =>
        all.where("shard", "in", SHARDS).where("usedAt", "<", pass.cutoff).limit(most),
      );
    const [first] = await firstDue(1);
    if (!first) return false;
    if (first.id === LISTING) await this.#listCohorts(pass);
    else if (first.value.cohort) await this.#passCohort(first.id, pass);
    else {
      const rechecks = (await firstDue(EDITS_PER_COMMIT)).filter(
        ({ id, value }) => id !== LISTING && !value.cohort,
      );
      const ids = rechecks.map(({ id }) => id);
      await connection.transact(async (transaction) => {
        const kept = this.#expire(transaction, await grants.lock(transaction, ids), pass);
        for (const id of ids) if (!kept.has(id)) transaction.overwrite(retention, id, null);
      });
    }
    return true;
  }

  /** A cohort that begins after this cannot be due before the listing is due again. */
  async #listCohorts({ now }: Pass): Promise<void> {
    const { connection, campaigns, tallies, retention } = this.#tables;
    for (const { value } of await connection.find(campaigns)) {
      for (const some of slices(await tallies.count(value.name, undefined), EDITS_PER_COMMIT)) {
        const keys = some.map(({ period }) => cohortKey(value.name, period));
        await this.#addTasks(new Map(keys.map((key) => [key, { usedAt: 0, cohort: { passed: null } }])));
      }
    }
    await connection.write((transaction) => transaction.overwrite(retention, LISTING, { usedAt: now }));
  }

  #addTasks(tasks: ReadonlyMap<string, RetentionTask>): Promise<void> {
    const { connection, retention } = this.#tables;
    return connection.transact(async (transaction) => {
      const known = new Set((await connection.getSome(retention, tasks.keys())).map(({ id }) => id));
      for (const [id, task] of tasks) if (!known.has(id)) transaction.put(retention, id, undefined, task);
    });
  }

  /** Goes on through a cohort's grants in order of admission, as far as the first that is too young. */
  #passCohort(key: string, pass: Pass): Promise<void> {
    const { connection, retention, grants } = this.#tables;
    return connection.transact(async (transaction) => {
      const task = await connection.get(retention, key);
      if (!task?.value.cohort || task.value.usedAt >= pass.cutoff) return;
      const { passed } = task.value.cohort;
      const last = passed === null ? undefined : await connection.get(grants, passed);
      const next = await connection.find(grants, (all) => {
        const query = all.where("shard", "in", SHARDS).where("cohort", "==", key).orderBy("order");
        return (last ? query.startAfter(last.snapshot) : query).limit(EDITS_PER_COMMIT);
      });
      const young = next.find(({ value }) => value.admittedAt >= pass.cutoff);
      const old = young ? next.slice(0, next.indexOf(young)) : next;
      this.#expire(transaction, old, pass);
      transaction.put(retention, key, task, {
        usedAt: young?.value.admittedAt ?? (next.length < EDITS_PER_COMMIT ? pass.now : task.value.usedAt),
        cohort: { passed: old.at(-1)?.id ?? passed },
      });
    });
  }

  /** Returns the ids of the grants that keep their fields, each of which now has a task of its own. */
  #expire(transaction: Transaction, docs: readonly GrantDoc[], { decide }: Pass): Set<string> {
    const { grants, retention } = this.#tables;
    const kept = new Set<string>();
    for (const doc of docs) {
      const { id, value } = doc;
      if (value.erased) continue;
      const expiry = decide({ ...value, couponChangedAt: value.checkout.events.at(-1)?.at ?? null });
      if ("member" in expiry) {
        transaction.put(grants, id, doc, { ...value, member: expiry.member });
      } else {
        transaction.overwrite(retention, id, expiry);
        kept.add(id);
      }
    }
    return kept;
  }
}
