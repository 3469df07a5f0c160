import type { OptOut } from "./opt-out.ts";

/**
 * How providers say that the member refused: Twilio's 21610 is a STOP, and Resend's suppression list holds
 * complaints too. These words are all that the ledger has of a suppression's cause.
 */
const REFUSED =
  /\b21610\b|spam|complain|suppression list|unsubscrib|unfollow|blocked|\bopt(ed)?[ _-]?out|\bstop\b/i;

/**
 * Whether a suppression says only that the address did not work. Any other is the member's own "no", which no
 * bulk command lifts. One whose cause was erased counts as a "no".
 */
export const isBounce = ({ kind, reason }: OptOut): boolean =>
  kind === "suppression" && reason !== null && !REFUSED.test(reason);

export const isComplaint = (optOut: OptOut): boolean => optOut.kind === "suppression" && !isBounce(optOut);
