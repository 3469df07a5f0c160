import { moveEmbeddedLedger } from "../../../adapters/ledger/embedded/move.ts";
import { IchidoError } from "../../../support/errors.ts";
import { plainLogger } from "../../../support/logger.ts";
import { loadConfig } from "../../config/load.ts";
import type { ProjectOptions } from "../define.ts";
import { EXIT } from "../exit.ts";
import { print } from "../print.ts";
import { inProject } from "../project.ts";

export async function run(flags: ProjectOptions & { fromEmbedded?: boolean }): Promise<number> {
  const moved = flags.fromEmbedded ? await move(flags) : undefined;
  // Opening a ledger migrates it.
  const installation = await inProject(flags, async ({ ledger }) => ledger.installation.id);
  print(flags, { installation, moved }, () => [
    ...(moved ? ["The embedded ledger is now in the database."] : []),
    `The ledger of installation ${installation} is up to date.`,
  ]);
  return EXIT.done;
}

async function move(flags: ProjectOptions): ReturnType<typeof moveEmbeddedLedger> {
  const { database: url, stateFolder: folder, locate } = await loadConfig({ config: flags.config });
  if (url === undefined)
    throw new IchidoError("config", `${locate([])}: set database to the PostgreSQL to move to.`);
  return moveEmbeddedLedger({ url, folder, logger: plainLogger(console.error) });
}
