import { messageOf } from "../../support/errors.ts";

/** Why a provider certainly did not take a message that it may take later. */
export type RetryCause =
  /** No connection was made, so nothing was written. */
  | "unreachable"
  /** It asked us to slow down. */
  | "throttled"
  /** It refused for now, perhaps for this recipient only. */
  | "unavailable"
  /** Our credentials or account settings are wrong: no message can be sent. */
  | "credentials"
  /** The account's allowance is used up. */
  | "quota";

/**
 * The result of one attempt. `detail` is shown to operators and logged, so it holds status and
 * error codes, never addresses, secrets or text that could quote the message.
 */
export type Outcome =
  | { kind: "accepted"; providerId?: string | undefined }
  /** `recipientOnly` says that the fault is certainly this recipient's, such as a full mailbox, and no outage. */
  | {
      kind: "retry";
      cause: RetryCause;
      detail: string;
      retryAfterMs?: number | undefined;
      recipientOnly?: boolean | undefined;
    }
  /** It will never be sent. `deadAddress` says that nothing else sent there will be either. */
  | { kind: "rejected"; detail: string; deadAddress?: boolean | undefined }
  /** The provider may or may not have it. */
  | { kind: "unknown"; detail: string };

/** A channel may have sent the message before it threw. */
export const outcomeOfError = (error: unknown): Outcome => ({
  kind: "unknown",
  detail: `the channel threw: ${messageOf(error)}`,
});
