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
