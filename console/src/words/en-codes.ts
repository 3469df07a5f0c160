import { REFUSALS } from "../../../src/domain/coupons/checkout.ts";
import { REASONS } from "../../../src/domain/deliveries/delivery.ts";
import type { Codes } from "./codes.ts";

/** The server's own wording, so that the console and the command line say the same. */
function capitalized<Code extends string>(clauses: Record<Code, string>): Record<Code, string> {
  const pairs = Object.entries<string>(clauses).map(([code, text]) => [
    code,
    text.charAt(0).toUpperCase() + text.slice(1),
  ]);
  return Object.fromEntries(pairs);
}

const reason = capitalized(REASONS);

const VARIANTS = new Map([
  ["holdout", "Holdout group"],
  ["treated", "Treated group"],
]);

export const enCodes: Codes = {
  state: {
    pending: "Pending",
    sending: "Sending",
    sent: "Sent",
    unknown: "Unknown",
    failed: "Failed",
    skipped: "Skipped",
    cancelled: "Cancelled",
  },
  stateMeaning: {
    pending: "Waiting for its turn",
    sending: "On its way to the provider",
    sent: "The provider accepted it",
    unknown: "It may or may not have arrived",
    failed: "It was not delivered",
    skipped: "It was not sent",
    cancelled: "It was cancelled before it was sent",
  },
  reason,
  wait: {
    ...reason,
    paused: "The campaign is paused",
    restored: "A restore of the ledger has not been accepted yet",
    not_configured: "The channel is no longer in the config",
    not_due: "They are due later",
  },
  progress: {
    "not started": "Not started",
    incomplete: "Incomplete",
    sending: "Sending",
    finished: "Finished",
    paused: "Paused",
    cancelled: "Cancelled",
    superseded: "Superseded",
  },
  once: {
    ever: "Once per member",
    year: "Once a year per member",
    month: "Once a month per member",
    day: "Once a day per member",
    event: "Once per event",
  },
  role: { events: "Events", checkout: "Checkout", viewer: "Viewer", operator: "Operator", admin: "Admin" },
  address: {
    member_id: "Your member id",
    email: "Your email address",
    phone: "Your phone number",
    push_token: "Your push token",
    line_user_id: "Your LINE user id",
  },
  outcome: {
    accepted: "the provider accepted the test",
    retry: "the provider cannot take it now",
    rejected: "the provider refused the test",
    unknown: "the provider gave no clear answer",
  },
  couponState: { open: "Unused", redeemed: "Redeemed", void: "Void", expired: "Expired" },
  couponEvent: {
    redeemed: "Redeemed",
    reversed: "Redemption reversed",
    voided: "Voided",
    reissued: "Reissued",
  },
  optOut: { opt_out: "Opted out", suppression: "Address blocked" },
  auditOutcome: {
    started: "Started",
    done: "Done",
    refused: "Refused",
    failed: "Failed",
    denied: "Not allowed",
  },
  failure: {
    ...capitalized(REFUSALS),
    offline: "The service cannot be reached",
    unauthorized: "That key was not accepted",
    forbidden: "Your key may not do this",
    usage: "That cannot be done as asked",
    config: "The config needs mending first",
    audience: "The audience cannot be used as it is",
    bad_rows: "The audience has bad rows",
    bad_signature: "The request’s signature is not valid",
    not_found: "That was not found",
    conflict: "That conflicts with what is already recorded",
    unavailable: "The service is unavailable for now",
    stopping: "The service is restarting",
    stuck: "The service is stuck",
    malformed: "The request did not arrive whole",
    too_large: "That is too large",
    too_slow: "The request took too long to arrive",
    unsupported_type: "That kind of data is not supported",
    wrong_method: "The service does not know this request",
    rejected: "The service rejected it",
    refused: "The service refused the request",
    internal: "Something went wrong",
  },
  action: {
    send: "Launch",
    preview: "Preview",
    launchPreview: "Launch",
    trigger: "Outside trigger",
    discardPreview: "Discard preview",
    sendTest: "Test message",
    pause: "Pause",
    resume: "Resume",
    cancel: "Cancel",
    replay: "Replay",
    resolve: "Resolve",
    export: "Export",
    voidCoupon: "Void coupon",
    reissueCoupon: "Reissue coupon",
    reverseCoupon: "Reverse redemption",
    addOptOut: "Opt out",
    removeOptOut: "Lift opt-out",
    importOptOuts: "Import opt-outs",
    newLedger: "Start or adopt ledger",
    acceptRestore: "Accept restore",
    importGrants: "Import coupons",
    eraseMember: "Erase member",
    importErasures: "Erase members from a file",
    liftErasure: "Lift erasure",
    fanout: "Fan out",
    replayDeadLetters: "Replay dead letters",
  },
  detail: {
    alreadyKnown: "already known",
    invalidRows: "bad rows",
    void: "voiding coupons",
  },
  source: {
    operator: "By an operator",
    API: "In the console or through the API",
    import: "Imported",
    provider: "Reported by the provider",
    "unsubscribe link": "By the unsubscribe link",
    "command line": "On the command line",
  },
  variant: (name) => VARIANTS.get(name) ?? name,
};
