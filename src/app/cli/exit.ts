import { constants } from "node:os";
import { IchidoError } from "../../support/errors.ts";

export const EXIT = {
  done: 0,
  error: 1,
  /** Bad usage, config or audience. Nothing was issued. */
  refused: 2,
  /** Finished, with deliveries that are failed, unknown or cancelled. */
  attention: 3,
  /** Only held, paused or deferred work is left. */
  waiting: 4,
} as const;

/** The reason with which a command's signal aborts. */
export class Stopped extends IchidoError {
  readonly exitCode: number;

  constructor(signal: "SIGINT" | "SIGTERM") {
    super("unavailable", `Stopped by ${signal}.`);
    this.exitCode = 128 + constants.signals[signal];
  }
}

export function exitCodeOfError(error: unknown): number {
  if (error instanceof Stopped) return error.exitCode;
  const refused = error instanceof IchidoError && ["usage", "config", "audience"].includes(error.kind);
  return refused ? EXIT.refused : EXIT.error;
}

/** A disk that is full or cannot be written is the user's to mend, wherever Ichido meets it. */
const DISK_CODES = ["ENOSPC", "EDQUOT", "EFBIG", "EROFS"];

/** Only an error that Ichido does not expect is shown with its stack. */
export function describeError(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if ("kind" in error) return error.message;
  if (DISK_CODES.includes((error as NodeJS.ErrnoException).code ?? ""))
    return `A file could not be written (${error.message}). Make room on a disk that can be written, and try again.`;
  return error.stack;
}
