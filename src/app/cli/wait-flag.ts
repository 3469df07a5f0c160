import { IchidoError } from "../../support/errors.ts";
import { duration } from "../../support/units.ts";

/** The value of `--wait`, in milliseconds. */
export function parseWait(wait: string): number {
  const parsed = duration.safeParse(wait === "0" ? "0s" : wait);
  if (!parsed.success) throw new IchidoError("usage", `--wait: ${parsed.error.issues[0]?.message}.`);
  return parsed.data;
}
