import type { AdmissionFacts, Applicants, NewGrant } from "../../../domain/admission/admission.ts";
import { budgetCohorts } from "../../../domain/campaigns/cohort.ts";
import { ownCoupon } from "../../../domain/campaigns/grant.ts";
import type { Snapshot } from "../../../domain/campaigns/snapshot.ts";
import type { CampaignStore } from "../../../pipeline/ledger/campaign-store.ts";
import type { AdmissionBatch, GrantStore, Run } from "../../../pipeline/ledger/grant-store.ts";
import { Changes } from "./changes.ts";
import { openCouponsOf } from "./coupons.ts";
import type { FirestoreErasures } from "./erasure.ts";
import type { StoredGrant } from "./grant-table.ts";
import { hashedId, nextOrder } from "./ids.ts";
import type { FirestoreMembers } from "./members.ts";
import { type Doc, Table } from "./table.ts";
import type { Tables } from "./tables.ts";

type Decide = (facts: AdmissionFacts) => (NewGrant | null)[];
type Part = [start: number, end: number];

/**
 * One document for each budget. Admissions write it only to fix the currency, or so that concurrent
 * admissions under a budget, or of a reminder, conflict and commit one at a time.
 */
interface BudgetDocument {
  currency: string | null;
  turns: number;
}

/** Firestore takes 10 MiB in a request. */
const BYTES_PER_COMMIT = 8_000_000;
const ADMISSIONS_PER_COMMIT = 2000;
const BYTES_PER_GRANT = 1500;
const BYTES_PER_MESSAGE = 450;

export function firestoreAdmission(
  tables: Tables,
  campaigns: CampaignStore,
  members: FirestoreMembers,
  erasures: FirestoreErasures,
): Pick<GrantStore, "admit" | "facts"> {
  const { connection, grants, runs, tallies } = tables;
  const budgets = new Table<BudgetDocument>(connection.firestore, "purses");

  const idsOf = (
    campaign: string,
    { ids, periods }: Applicants,
    [start, end]: Part = [0, ids.length],
  ): string[] =>
    ids.slice(start, end).map((id, at) => grants.idOf(campaign, periods[start + at] as string, id));

  async function spending(
    campaign: string,
    periods: string[] | undefined,
  ): Promise<Pick<AdmissionFacts, "spent" | "currency">> {
    const cohorts = await tallies.count(campaign, periods);
    return {
      spent: cohorts.reduce((sum, { amount }) => sum + amount, 0),
      currency: cohorts.find(({ currency }) => currency)?.currency ?? null,
    };
  }

  /** Bulk events belong to the newest run of their period. */
  async function runOf({ campaign, cohort, run, urgent }: AdmissionBatch): Promise<Doc<Run> | undefined> {
    if (run) return connection.get(runs, run.id);
    return urgent ? undefined : (await tables.runsOf(campaign, [cohort]))[0];
  }

  async function admitPart(
    changes: Changes,
    batch: AdmissionBatch,
    snapshot: Snapshot,
    [start, end]: Part,
    decide: Decide,
  ): Promise<boolean[]> {
    const { transaction } = changes;
    const { campaign, applicants } = batch;
    const periods = budgetCohorts(snapshot.grain, batch.cohort);
    const { reminds } = batch;
    // The reminders of all periods take turns on one document, so that two of them never tell of the same coupon.
    const budgetId = hashedId(campaign, ...((!reminds && periods) || []));
    const budgeted = snapshot.coupon?.budget !== undefined;
    const ids = idsOf(campaign, applicants, [start, end]);

    await transaction.lock([
      ...(budgeted || reminds ? [budgetId] : []),
      ...(batch.run ? [batch.run.id] : []),
    ]);
    const [exists, { lookAlikes, guard }, budget, run, erasureState] = await Promise.all([
      grants.exist(ids),
      members.lookAlikesIn(transaction, batch, [start, end]),
      connection.get(budgets, budgetId),
      runOf(batch),
      erasures.stateDocument(),
    ]);
    const decided = decide({
      erasureVersion: erasureState.value.version,
      lookAlikes,
      // Candidates outside this part are handled by another commit.
      alreadyAdmitted: new Set(
        [...applicants.ids.keys()].filter((position) => exists[position - start] ?? true),
      ),
      // This is read after the budget document. If more is spent in between, that document changes and this
      // commit fails.
      spent: budgeted ? (await spending(campaign, periods)).spent : 0,
      currency: budget?.value.currency ?? null,
      reminders: reminds && (await openCouponsOf(tables, reminds, applicants.ids.slice(start, end))),
      cancelled: !batch.urgent && typeof run?.value.cancelledAt === "number",
    }).slice(start, end);

    const made = decided.flatMap((grant, at): [string, StoredGrant][] =>
      grant ? [[ids[at] as string, stored(batch, grant)]] : [],
    );
    await changes.add(made);
    if (made.length > 0) transaction.confirm(erasureState);
    guard(decided);
    const currency = made.map(([, grant]) => ownCoupon(grant)).find(Boolean)?.currency ?? null;
    if (reminds ? made.length > 0 : currency && (budgeted || !budget)) {
      transaction.put(budgets, budgetId, budget, { currency, turns: (budget?.value.turns ?? 0) + 1 });
    }
    if (run && batch.run) {
      transaction.put(runs, run.id, run, {
        ...run.value,
        admitted: run.value.admitted + made.length,
        nextPage: Math.max(run.value.nextPage, end === applicants.ids.length ? batch.run.page + 1 : 0),
      });
    } else if (run && made.length > 0) {
      transaction.confirm(run);
    }
    return decided.map(Boolean);
  }

  return {
    async admit(batch, decide) {
      const snapshot = await campaigns.snapshot(batch.snapshotId);
      await members.prepareAdmission(batch);
      const admitted: boolean[][] = [];
      for (const part of partsOf(batch.applicants, snapshot)) {
        admitted.push(
          await Changes.commit(tables, batch.now, (changes) =>
            admitPart(changes, batch, snapshot, part, decide),
          ),
        );
      }
      return admitted.flat();
    },

    async facts({ campaign, cohort, applicants }) {
      const grain = (await campaigns.identity(campaign))?.grain;
      const exists = await grants.exist(idsOf(campaign, applicants));
      return {
        alreadyAdmitted: new Set([...exists.keys()].filter((position) => exists[position])),
        ...(await spending(campaign, budgetCohorts(grain, cohort))),
        cancelled: false,
      };
    },
  };
}

/** A batch that is too large for a commit is admitted in several. */
function* partsOf({ texts }: Applicants, { messages }: Snapshot): Generator<Part> {
  let start = 0;
  let bytes = 0;
  for (const [position, text] of texts.entries()) {
    const size = Buffer.byteLength(text) + BYTES_PER_GRANT + messages.length * BYTES_PER_MESSAGE;
    bytes += size;
    if (bytes <= BYTES_PER_COMMIT && position - start < ADMISSIONS_PER_COMMIT) continue;
    yield [start, position];
    start = position;
    bytes = size;
  }
  yield [start, texts.length];
}

function stored(
  { campaign, cohort, snapshotId, run, urgent, now }: AdmissionBatch,
  { past, ...grant }: NewGrant,
): StoredGrant {
  const { admittedAt, ...checkout } = past ?? { admittedAt: now, orderId: null, discount: null, events: [] };
  const untried = {
    snapshotId,
    attempts: 0,
    uncertainSince: null,
    uncertainReceiver: null,
    detail: null,
    providerId: null,
  };
  return {
    ...grant,
    campaign,
    cohort,
    snapshotId,
    runId: run?.id ?? null,
    urgent,
    admittedAt,
    order: nextOrder(),
    checkout,
    deliveries: grant.deliveries.map((first) => ({
      ...untried,
      ...first,
      updatedAt: now,
      token: null,
      entryId: null,
    })),
  };
}
