import { identityOf } from "../../src/domain/campaigns/snapshot.ts";
import { NO_ERASURES } from "../../src/domain/consent/erasure.ts";
import { priorityOf } from "../../src/domain/deliveries/priority.ts";
import { isStranded } from "../../src/domain/deliveries/remedies.ts";
import { NO_HISTORY } from "../../src/domain/names/names.ts";
import { claimOf } from "../../src/pipeline/ledger/claim-store.ts";

const NEW_DELIVERY = {
  attempts: 0,
  dueAt: null,
  uncertainSince: null,
  uncertainReceiver: null,
  detail: null,
  providerId: null,
};
const within = (periods, period) => !periods || periods.includes(period);

/** The parts of a ledger that a launch, an intake and a worker use. The ledger contract keeps it honest. */
export function memoryLedger() {
  /** One for each delivery, in order of admission: an entry and its token. */
  const rows = [];
  const holds = new Map();
  const { campaigns, names } = memoryCampaigns();
  return {
    installation: { id: "simulation", secret: "simulation" },
    campaigns,
    names: memoryNames(),
    audiences: memoryAudiences(),
    grants: memoryGrants(rows, campaigns),
    claims: memoryClaims(rows, holds),
    channels: memoryChannels(holds),
    records: { ...memoryRecords(rows), campaigns: names },
    consent: { any: async () => false },
    erasures: { state: async () => NO_ERASURES },
    brakes: { pauses: async () => [] },
    continuity: memoryContinuity(),
    async close() {},
  };
}

function memoryContinuity() {
  /** By writer, the newest last. */
  const marks = new Map();
  let state = { era: 0, restore: null };
  return {
    restore: async () => state.restore,
    async inspect(writers, add) {
      if (add && (marks.get(add.writer)?.count ?? 0) === add.count - 1) {
        marks.delete(add.writer);
        marks.set(add.writer, add);
      }
      const asked = writers.flatMap((writer) => marks.get(writer) ?? []);
      const newest = [...marks.values()].at(-1) ?? null;
      return { installationId: "simulation", ...state, copied: false, marks: asked, newest };
    },
    async notice(era, restore) {
      if (era === state.era) state.restore ??= restore;
    },
    async accept(at) {
      state = { era: Math.max(state.era + 1, at), restore: null };
    },
  };
}

function memoryCampaigns() {
  const identities = new Map();
  const snapshots = [];
  return {
    names: async () => [...identities.keys()],
    campaigns: {
      identity: async (campaign) => identities.get(campaign) ?? null,
      async register(snapshot, approve) {
        if (identities.has(snapshot.campaign)) approve(identities.get(snapshot.campaign));
        identities.set(snapshot.campaign, identityOf(snapshot));
        const text = JSON.stringify(snapshot);
        return String(snapshots.indexOf(text) + 1 || snapshots.push(text));
      },
      snapshot: async (id) => JSON.parse(snapshots[id - 1]),
    },
  };
}

function memoryNames() {
  let history = NO_HISTORY;
  return {
    read: async () => history,
    async update(decide) {
      history = decide(history);
    },
  };
}

function memoryAudiences() {
  const audiences = new Map();
  return {
    create: async (id) => void audiences.set(id, new Map()),
    addPage: async (id, number, { memberIds, members }) =>
      void audiences.get(id).set(number, { ids: memberIds, texts: members.split("\n") }),
    members: async (id, number) => audiences.get(id).get(number),
  };
}

function memoryGrants(rows, campaigns) {
  const runs = [];
  const runWith = (id) => runs[id - 1];

  const rowsOf = (campaign, { ids, periods }) =>
    ids.map((memberId, at) =>
      rows.filter((row) => matches(row, { campaign, memberId, period: periods[at] })),
    );
  const recordOf = (own) => ({
    grant: own[0].grant,
    snapshotId: own[0].termsId,
    deliveries: own.map(({ delivery, updatedAt }) => ({ ...delivery, updatedAt })),
  });

  function factsOf({ campaign, cohort, applicants }, grain) {
    const earlier = rows.filter((row) => row.campaign === campaign && row.delivery.message === 0);
    const { amount, currency } = sumsOf(earlier.filter((row) => grain === "event" || row.cohort === cohort));
    const found = rowsOf(campaign, applicants);
    return {
      alreadyAdmitted: new Set([...found.keys()].filter((at) => found[at].length > 0)),
      stranded: found.flatMap((own, position) =>
        own.flatMap(({ delivery: d }) =>
          isStranded(d) ? { position, message: d.message, reason: d.reason } : [],
        ),
      ),
      spent: amount,
      currency,
      cancelled: false,
    };
  }
  const grainOf = async (campaign) => (await campaigns.identity(campaign))?.grain;

  return {
    facts: async (batch) => factsOf(batch, await grainOf(batch.campaign)),

    find: async (campaign, keys) => rowsOf(campaign, keys).map(recordOf),

    async amend({ campaign, cohort, keys, now }, decide) {
      const facts = factsOf({ campaign, cohort, applicants: keys }, await grainOf(campaign));
      const found = rowsOf(campaign, keys);
      for (const [at, amendment] of decide(found.map(recordOf), facts, 0).entries()) {
        if (!amendment) continue;
        const { member, coupon, variant, snapshotId, deliveries } = amendment;
        const grant = { ...found[at][0].grant, member, coupon, variant };
        for (const row of found[at]) Object.assign(row, { grant, termsId: snapshotId });
        for (const { updatedAt: _, ...delivery } of deliveries)
          Object.assign(found[at][delivery.message], { delivery, token: null, updatedAt: now });
      }
    },

    async admit({ campaign, cohort, snapshotId, applicants, urgent, run, now }, decide) {
      const decided = decide(factsOf({ campaign, cohort, applicants }, await grainOf(campaign)));
      const grants = decided.filter(Boolean);
      if (grants.some(({ coupon }) => coupon && rows.some(({ grant }) => grant.coupon?.code === coupon.code)))
        throw new Error("A code is already in use.");
      for (const { deliveries, ...fields } of grants) {
        const grant = { ...fields, admittedAt: now };
        const grantId = String(rows.length + 1);
        for (const [message, first] of deliveries.entries()) {
          const delivery = { ...NEW_DELIVERY, ...first, grantId, message, snapshotId, urgent };
          rows.push({ campaign, cohort, grant, delivery, termsId: snapshotId, updatedAt: now, token: null });
        }
      }
      if (run) {
        const stored = runWith(run.id);
        stored.admitted += grants.length;
        stored.nextPage = Math.max(stored.nextPage, run.page + 1);
      }
      return decided.map(Boolean);
    },

    async openRun(plan) {
      const same = (run) => ["campaign", "period", "digest"].every((field) => run[field] === plan[field]);
      const fresh = {
        id: String(runs.length + 1),
        admitted: 0,
        nextPage: 0,
        sealedAt: null,
        cancelledAt: null,
      };
      if (!runs.some(same)) runs.push({ ...plan, ...fresh });
      return { ...runs.find(same) };
    },

    async sealRun(id, now) {
      runWith(id).sealedAt ??= now;
    },

    runs: async (campaign, periods) =>
      structuredClone(
        runs.filter((run) => run.campaign === campaign && within(periods, run.period)),
      ).reverse(),
  };
}

function memoryClaims(rows, holds) {
  const leases = new Map();
  const priority = ({ delivery }) => priorityOf(delivery);

  return {
    async claim({ token, channel, most, now, leaseMs, repeatable, receiver, scope, trial }) {
      if (holds.has(channel) && !trial) return claimOf([], true);
      const due = rows
        .filter(({ delivery: d }) => d.state === "pending" && d.channel === channel && d.dueAt <= now)
        .filter((row) => !scope || (row.campaign === scope.campaign && within(scope.periods, row.cohort)))
        .sort((a, b) => priority(a) - priority(b) || a.delivery.dueAt - b.delivery.dueAt);
      const taken = (trial === "back" ? due.reverse() : due).slice(0, most);
      if (taken.length > 0)
        leases.set(token, { claimedAt: now, repeatable, receiver, expiresAt: Date.now() + leaseMs });
      const claimed = taken.map((row) => {
        Object.assign(row, { token, delivery: { ...row.delivery, state: "sending" }, updatedAt: now });
        const delivery = { ...row.delivery, reason: null, detail: null, providerId: null };
        return { grant: row.grant, delivery };
      });
      return claimOf(claimed, true);
    },

    async renew(tokens, leaseMs) {
      const held = tokens.filter((token) => leases.has(token));
      for (const token of held) leases.get(token).expiresAt = Date.now() + leaseMs;
      return held;
    },

    async settle(settlements, finished, now) {
      let written = 0;
      for (const { token, delivery } of settlements) {
        const row = rows.find((each) =>
          matches(each, { grantId: delivery.grantId, message: delivery.message }),
        );
        if (row.token !== token) continue;
        Object.assign(row, { token: null, delivery: { ...delivery }, updatedAt: now });
        written++;
      }
      for (const token of finished) leases.delete(token);
      return written;
    },

    async takeBack(decide, now, only) {
      let taken = 0;
      for (const [token, lease] of leases) {
        if (only ? token !== only : lease.expiresAt >= Date.now()) continue;
        leases.delete(token);
        for (const row of rows.filter((each) => each.token === token && each.delivery.state === "sending")) {
          Object.assign(row, { delivery: decide(row.delivery, lease), updatedAt: now });
          taken++;
        }
      }
      return taken;
    },
  };
}

function memoryChannels(holds) {
  const nextFree = new Map();
  return {
    holds: async () => structuredClone([...holds.values()]),
    async hold(hold) {
      if (!holds.has(hold.channel)) holds.set(hold.channel, hold);
    },
    async takeTrial(channel, now, until) {
      if (!(holds.get(channel)?.nextTrialAt <= now)) return null;
      holds.set(channel, { ...holds.get(channel), nextTrialAt: until });
      return holds.get(channel);
    },
    async endTrial(channel, hold) {
      if (hold) holds.set(channel, hold);
      else holds.delete(channel);
    },
    async reserve(channel, notBefore, lengthMs) {
      const start = Math.max(nextFree.get(channel) ?? notBefore, notBefore);
      nextFree.set(channel, start + lengthMs);
      return start;
    },
  };
}

function memoryRecords(rows) {
  const select = (selection) => rows.filter((row) => matches(row, selection));
  return {
    async count(campaign, periods) {
      const own = rows.filter((row) => row.campaign === campaign && within(periods, row.cohort));
      return [...new Set(own.map(({ cohort }) => cohort))].sort().map((period) => {
        const cohort = own.filter((row) => row.cohort === period);
        const tallies = cohort.map(({ delivery: { channel, state, reason } }) => {
          return { channel, state, reason, count: 1 };
        });
        return { period, ...sumsOf(cohort.filter(({ delivery }) => delivery.message === 0)), tallies };
      });
    },
    /** It only words a status, which no history reads. */
    backlog: async () => [],
    async *entries(selection) {
      yield select(selection).map((row) => ({ ...row }));
    },
    async revise(selection, decide, now) {
      const revised = new Map();
      for (const row of select(selection)) {
        const delivery = decide(row);
        if (!delivery) continue;
        Object.assign(row, { token: null, delivery, updatedAt: now });
        revised.set(row.cohort, (revised.get(row.cohort) ?? 0) + 1);
      }
      return revised;
    },
  };
}

function matches({ campaign, grant, delivery }, selection) {
  if (selection.grantId)
    return delivery.grantId === selection.grantId && delivery.message === selection.message;
  const { states, ...wanted } = selection;
  const facts = { ...delivery, campaign, period: grant.period, memberId: grant.member.member_id };
  return (
    within(states, delivery.state) && Object.entries(wanted).every(([name, value]) => facts[name] === value)
  );
}

function sumsOf(grantRows) {
  const coupons = grantRows.flatMap(({ grant }) => grant.coupon ?? []);
  return {
    grants: grantRows.length,
    coupons: coupons.length,
    amount: coupons.reduce((sum, { amount }) => sum + amount, 0),
    currency: coupons[0]?.currency ?? null,
  };
}
