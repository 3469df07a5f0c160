import type { Ledger } from "../../../pipeline/ledger/ledger.ts";
import { type LedgerSite, type OpeningRules, setUpIfKnown } from "../open-known.ts";
import type { StateFolder } from "../state/state-folder.ts";
import { Connection } from "./connection.ts";
import { findInstallation, install } from "./installation.ts";
import { firestoreLedger } from "./ledger.ts";
import type { FirestoreConfig } from "./settings.ts";

/** The project's Firestore ledger, refused if using it would reset "once". */
export async function openFirestore(
  config: FirestoreConfig,
  folder: StateFolder,
  rules: OpeningRules,
): Promise<{ ledger: Ledger; place: string }> {
  const connection = new Connection(config);
  const { place } = connection;
  const site: LedgerSite = {
    kind: "firestore",
    place,
    find: async () => (await findInstallation(connection))?.value.id,
    setUp: async () => (await install(connection)).id,
  };
  try {
    await setUpIfKnown(site, folder, rules);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return { ledger: await firestoreLedger(config, connection), place };
}
