import type { Outcome, RetryCause } from "../../../domain/channels/outcome.ts";

/**
 * How far an attempt had got. nodemailer gives the same error for a break after the final dot as for a
 * failure to connect, so only the phase shows whether a retry could send a duplicate.
 */
export type Phase = "connecting" | "envelope" | "written";

/** The fields that nodemailer puts on its errors. */
export interface SmtpFailure {
  code?: string | undefined;
  /** The system's own code, such as ECONNREFUSED. */
  originalCode?: string | undefined;
  command?: string | undefined;
  response?: string | undefined;
}

const REFUSAL = /^([45]\d\d)(?:[ -]#?([45]\.\d{1,3}\.\d{1,3})\b)?/;
const TLS_FAULT = /CERT|SSL|TLS|SIGNATURE|^EPROTO$/;
const QUOTA = /daily .{0,20}(quota|limit)|sending (quota|limit)|credits exceeded/i;
const TOO_FAST = /throttl|\brate\b|too many (messages|connections|mails|emails)|slow down/i;
const BAD_SETUP =
  /relay(ing)? (access )?(denied|not |prohibited)|(unable|not \w+) to relay|sender (address|identity|verif)|client host|helo command|authenticat|not (verified|authori[sz]ed)|sending (is )?(paused|suspended)/i;
const POLICY = /policy|spam|(block|black|deny) ?list|\bblocked\b|reputation/i;
const NO_MAILBOX =
  /(user|recipient|mailbox) unknown|(unknown|no such) (user|recipient|mailbox)|(user|mailbox|account) (not found|does not exist)/i;
const NO_MAILBOX_STATUSES = new Set(["5.1.1", "5.1.6", "5.1.10"]);
/** Disabled for now, or full. Not 4.2.0, with which servers greylist everyone. */
const BUSY_MAILBOX_STATUSES = new Set(["4.2.1", "4.2.2"]);
const BAD_SENDER_STATUSES = new Set(["5.1.7", "5.1.8"]);

export function outcomeOf(failure: SmtpFailure, phase: Phase): Outcome {
  const [, code, status = ""] = REFUSAL.exec(failure.response ?? "") ?? [];
  if (code) return outcomeOfRefusal(code, status, failure, phase);

  const cause = failure.originalCode ?? failure.code ?? "error";
  if (phase === "written")
    return { kind: "unknown", detail: `no reply after the end of the mail (${cause})` };
  if (failure.code === "EENVELOPE" && failure.command === "API") {
    return { kind: "rejected", detail: "the address cannot be written in SMTP" };
  }
  if (phase === "envelope") return retry("unavailable", `stopped before the mail was written (${cause})`);
  if (TLS_FAULT.test(failure.originalCode ?? "")) return retry("credentials", `TLS failed (${cause})`);
  return retry("unreachable", `no connection (${cause})`);
}

function outcomeOfRefusal(
  code: string,
  status: string,
  { command, response = "" }: SmtpFailure,
  phase: Phase,
): Outcome {
  // The text is matched but never shown, because servers put addresses in it.
  const words = response.replace(/\S*@\S*/g, "");
  const detail = `SMTP ${`${code} ${status}`.trim()} at ${command === "CONN" ? "connection" : command}`;
  const aboutMailbox = command === "RCPT TO" && /^.\.2\./.test(status);

  if (command === "STARTTLS" && code !== "421")
    return retry("credentials", `${detail}: the server offers no TLS`);
  if (!aboutMailbox && QUOTA.test(words)) return retry("quota", detail);
  if (BAD_SETUP.test(words) && code !== "421") return retry("credentials", detail);
  if (code === "421" || code === "454" || (!aboutMailbox && TOO_FAST.test(words))) {
    return retry("throttled", detail);
  }
  if (aboutMailbox && BUSY_MAILBOX_STATUSES.has(status))
    return { kind: "retry", cause: "unavailable", detail, recipientOnly: true };
  if (code.startsWith("4")) return retry("unavailable", detail);
  if (
    phase === "connecting" ||
    command === "MAIL FROM" ||
    code === "530" ||
    BAD_SENDER_STATUSES.has(status)
  ) {
    return retry("credentials", detail);
  }
  // Postfix says "Recipient address rejected" for a rule about this one address.
  if ((status.startsWith("5.7.") || POLICY.test(words)) && !/recipient address rejected/i.test(words)) {
    // The rule may be against the shop or against one member. The breaker sees which from other sends.
    return retry("unavailable", detail);
  }
  const dead =
    command === "RCPT TO" &&
    (NO_MAILBOX_STATUSES.has(status) || (!status.startsWith("5.7.") && NO_MAILBOX.test(words)));
  return dead ? { kind: "rejected", detail, deadAddress: true } : { kind: "rejected", detail };
}

function retry(cause: RetryCause, detail: string): Outcome {
  return { kind: "retry", cause, detail };
}
