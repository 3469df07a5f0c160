const first = (_real, value) => value;

/**
 * Each guard against a mistake: the function in the source that holds it, and what runs in its place without the guard.
 * That is given the real function, and then the arguments.
 */
export const GUARDS = {
  "look-alikes": ["admittedLookAlikes", async () => new Map()],
  "look-alikes-at-admission": [
    "decideAdmission",
    (real, snapshot, candidates, facts, issuing) =>
      real(snapshot, candidates, { ...facts, lookAlikes: undefined }, issuing),
  ],
  "look-alikes-in-files": ["omitLookAlikes", async (_real, _context, { staged }) => staged],
  "look-alikes-in-a-batch": ["roundsWithoutLookAlikes", (_real, items) => [items]],
  "look-alike-opt-outs": ["optedOutAliases", async () => new Map()],
  "new-campaign-name": ["unexplainedName", () => null],
  formerly: ["renamedLedger", first],
  "new-channel-name": ["holdingOptOuts", first],
  account: [
    "reasonNotToRepeat",
    (real, delivery, ...rest) => real({ ...delivery, uncertainReceiver: null }, ...rest),
  ],
  "opt-outs": ["blockingOptOut", () => null],
  "consent-columns": [
    "screen",
    (real, claimed, ...rest) =>
      real(
        {
          ...claimed,
          grant: { ...claimed.grant, member: { ...claimed.grant.member, accepts_email_marketing: true } },
        },
        ...rest,
      ),
  ],
  withdrawals: ["findWithdrawals", async () => []],
  erasures: ["findErased", async () => new Map()],
  "erasures-at-admission": [
    "withErasures",
    (_real, _ledger, _applicants, commit) => commit(new Set(), () => {}),
  ],
  "erasures-at-sending": [
    "screen",
    (real, claimed, ...rest) => real({ ...claimed, grant: { ...claimed.grant, erased: false } }, ...rest),
  ],
  "restore-evidence": ["evidenceOfRestore", () => null],
  "restore-stops-admission": ["refuseRestore", () => {}],
  "restore-stops-claims": ["watchedClaims", first],
  "restore-leaves-doubt": ["afterRestore", () => null],
  mending: [
    "decideMending",
    (real, cases, facts, rules) => real(cases, { ...facts, cancelled: true }, rules),
  ],
};

let removed;
const removable = new Set();

/** Until the next call. Without a name, every guard is in place. */
export function removeGuard(name) {
  if (name && !removable.has(name))
    throw new Error(
      `The guard "${name}" cannot be removed: its function is gone, or load.js did not load the source.`,
    );
  removed = name;
}

/** load.js wraps each guard's function in this. */
export function switchable(name, real) {
  removable.add(name);
  return (...args) => (removed === name ? GUARDS[name][1](real, ...args) : real(...args));
}
