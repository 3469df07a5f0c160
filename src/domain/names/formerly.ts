import { z } from "zod";
import type { ConfigProblem } from "../../support/problems.ts";
import { identifier } from "../../support/schema.ts";

/** One name, or a list of them. */
export const nameList = z
  .union([identifier, z.array(identifier).max(1000)], "write a name, or a list of names")
  .transform((names) => [names].flat());

/** Campaigns or channels, by today's name. */
export type Declared = Readonly<Record<string, { formerly?: readonly string[] | undefined }>>;

/** Each name may stand for one thing only, because events, links and opt-outs still carry old names. */
export function formerlyProblems(section: "campaigns" | "channels", declared: Declared): ConfigProblem[] {
  const owners = new Map(Object.keys(declared).map((name) => [name, name]));
  return Object.entries(declared).flatMap(([name, { formerly = [] }]) =>
    formerly.flatMap((former) => {
      const owner = owners.get(former) ?? name;
      owners.set(former, owner);
      if (owner === name) return [];
      const message =
        owner === former
          ? `"${former}" is also under ${section}, and a name cannot pass from one to another. Remove ` +
            `${section}.${former} or give it a name that was never used; if "${name}" is a copy, remove formerly`
          : `"${owner}" has the same former name, "${former}"; keep it only on the one that was renamed`;
      return [{ path: [section, name, "formerly"], message }];
    }),
  );
}

export function retiredProblems(campaigns: Declared, retired: readonly string[]): ConfigProblem[] {
  return Object.entries(campaigns).flatMap(([name, { formerly = [] }]) =>
    [name, ...formerly]
      .filter((each) => retired.includes(each))
      .map((each) => ({
        path: ["retired"],
        message: `"${each}" is in use as campaigns.${name}; remove it from retired, and it goes on as the same campaign`,
      })),
  );
}
