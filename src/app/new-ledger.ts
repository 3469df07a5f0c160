import { recordNewLedger } from "../operations/ledger/new-ledger.ts";
import { type OpenOptions, openContext } from "./open-context.ts";

/** Starts or adopts the ledger that the config names, and lists it in ichido.lock. Call it once, on purpose. */
export async function newLedger(options?: OpenOptions): Promise<{ installation: string }> {
  const context = await openContext(options, true);
  try {
    return await recordNewLedger(context);
  } finally {
    await context.ledger.close();
  }
}
