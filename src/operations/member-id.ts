import { cleanId } from "../domain/members/values/id.ts";
import { IchidoError } from "../support/errors.ts";

export function requireMemberId(text: string): string {
  const id = text.trim() === "" ? { problem: "is empty" } : cleanId(text.trim());
  if (typeof id !== "string") throw new IchidoError("usage", `The member id ${id.problem}.`);
  return id;
}
