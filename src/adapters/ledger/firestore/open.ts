import type { Ledger } from "../../../pipeline/ledger/ledger.ts";
import { IchidoError, messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import { howToStartAfresh, readMarker } from "../state/postgres-marker.ts";
import type { StateFolder } from "../state/state-folder.ts";
import { firestoreLedger } from "./ledger.ts";
import { markFirestore, usesFirestore } from "./marker.ts";
import type { FirestoreConfig } from "./settings.ts";

/** Opens the project's Firestore ledger. It refuses if the project's grants may be in another ledger. */
export async function openFirestore(
  config: FirestoreConfig,
  folder: StateFolder,
  logger: Logger,
): Promise<Ledger> {
  if (usesFirestore(folder)) return firestoreLedger(config);
  if (await readMarker(folder)) throw unknownToFirestore("This project has used a PostgreSQL ledger", folder);

  if (folder.hasLedger()) {
    const { irreplaceableRows, withSoleUse } = await import("../embedded/retire.ts");
    await withSoleUse(folder, logger, async (embedded) => {
      const held = await irreplaceableRows(embedded);
      if (held) throw unknownToFirestore(`The embedded ledger in ${folder.path} holds ${held}`, folder);
      // Check Firestore first, so that a mistyped project id does not disable the embedded ledger.
      await (await firestoreLedger(config)).close();
      await markFirestore(folder);
    });
    return firestoreLedger(config);
  }

  const ledger = await firestoreLedger(config);
  try {
    await markFirestore(folder);
  } catch (error) {
    // A read-only folder is usual in a container. It is safe, because an embedded ledger cannot start there
    // either.
    logger.info({ reason: messageOf(error) }, "Could not note beside the config that Firestore is in use");
  }
  return ledger;
}

function unknownToFirestore(history: string, folder: StateFolder): IchidoError {
  return new IchidoError(
    "config",
    `${history}, which Firestore does not know of, so members could get a second coupon. Take the \`firestore\` key out, ` +
      `or carry the grants over with \`ichido export\` and \`ichido grants import\`. ${howToStartAfresh(folder)}`,
  );
}
