import { ADMINS } from "../actor.ts";
import type { Context } from "../context.ts";
import { operation } from "../operation.ts";

/** Says who chose this ledger. Its record cannot come first, because the ledger has to exist to hold it. */
export const recordNewLedger = operation({
  name: "newLedger",
  roles: ADMINS,
  audit: { result: ({ installation }) => ({ installation }) },
  run: async ({ ledger }: Context): Promise<{ installation: string }> => ({
    installation: ledger.installation.id,
  }),
});
