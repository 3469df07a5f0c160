import { createContext, use } from "react";
import type { Actor, Role } from "../../../src/operations/actor.ts";

export const CallerContext = createContext<Actor>({ name: "", role: "viewer" });

/** Only decides what the console shows. The server checks the role of every request. */
const PERMISSIONS: Record<Role, { view: boolean; operate: boolean }> = {
  events: { view: false, operate: false },
  checkout: { view: false, operate: false },
  viewer: { view: true, operate: false },
  operator: { view: true, operate: true },
  admin: { view: true, operate: true },
};

export const canView = ({ role }: Actor): boolean => PERMISSIONS[role].view;

export function useCaller(): Actor & { canOperate: boolean } {
  const caller = use(CallerContext);
  return { ...caller, canOperate: PERMISSIONS[caller.role].operate };
}
