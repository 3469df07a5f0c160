import { isAddressLike, isPrivateText } from "../domain/members/address.ts";
import type { AuditDetails, AuditOutcome } from "../pipeline/ledger/audit-store.ts";
import { IchidoError, isUnavailable } from "../support/errors.ts";
import { storable } from "../support/text.ts";
import type { Context } from "./context.ts";

/** The fields that name what a request is about. They are recorded for every operation that has them. */
export interface Subject {
  campaign?: string | undefined;
  period?: string | undefined;
  memberId?: string | undefined;
  channel?: string | undefined;
  code?: string | undefined;
}

/** How an operation ended. `details.error` is a code, because an error message may quote a row or a coupon. */
export interface Conclusion {
  outcome: AuditOutcome;
  details?: AuditDetails | undefined;
}

const LONGEST_DETAIL = 256;

/** With `takesAddresses`, a phone number may stand for the member too, so an id that could be one is left out. */
export function subjectDetails(
  { campaign, period, memberId, channel, code }: Subject,
  takesAddresses = false,
): AuditDetails {
  const hidden =
    typeof memberId === "string" &&
    (takesAddresses ? isPrivateText(memberId) : isAddressLike(memberId.normalize("NFKC")));
  return { campaign, period, member: hidden ? undefined : memberId, channel, code: code && codeHint(code) };
}

/** Writes a record before an action starts, so that none can happen without one. Returns how to conclude it. */
export async function beginRecord(
  context: Context,
  action: string,
  details: AuditDetails,
): Promise<(conclusion: Conclusion) => Promise<void>> {
  const id = await addRecord(context, action, { outcome: "started", details });
  return async ({ outcome, details: more }) => {
    try {
      await context.ledger.audit.conclude(id, outcome, storableDetails({ ...details, ...more }));
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      context.logger.warn({ id, outcome, cause: error.message }, "The audit log lacks an action's outcome");
    }
  };
}

export function addRecord(
  { ledger, clock, actor }: Context,
  action: string,
  { outcome, details = {} }: Conclusion,
): Promise<string> {
  return ledger.audit.add({
    at: clock.now(),
    actor: actor.name,
    action,
    outcome,
    details: storableDetails(details),
  });
}

export function conclusionOfError(error: unknown): Conclusion {
  const kind = error instanceof IchidoError ? error.kind : "internal";
  const cause = error instanceof IchidoError && "code" in error ? String(error.code) : kind;
  return {
    outcome: kind === "internal" || kind === "unavailable" ? "failed" : "refused",
    details: { error: cause },
  };
}

/** The end of a code: enough to recognise it, but not enough to use it. */
export function codeHint(code: string): string {
  const characters = [...code];
  const shown = Math.min(4, Math.floor(characters.length / 3));
  return `…${characters.slice(characters.length - shown).join("")}`;
}

/** A request is recorded before it is checked, so its text may be anything. */
function storableDetails(details: AuditDetails): AuditDetails {
  return Object.fromEntries(
    Object.entries(details).map(([name, value]) => [
      name,
      typeof value === "string" ? storable(value.slice(0, LONGEST_DETAIL)) : value,
    ]),
  );
}
