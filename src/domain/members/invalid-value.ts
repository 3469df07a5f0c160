import { IchidoError } from "../../support/errors.ts";

/** Why a value cannot be used. It may be logged, so it never quotes the value. */
export interface InvalidValue {
  problem: string;
}

/** An error that makes all later rows unreliable, so skipping one row is not enough. */
export function unreadable(name: string, line: number | undefined, cause: string): IchidoError {
  return new IchidoError("audience", `${name}${line === undefined ? "" : `, line ${line}`}: ${cause}`);
}
