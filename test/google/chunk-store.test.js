import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe } from "vitest";
import { openLedger } from "../../src/adapters/ledger/open-ledger.ts";
import { openFirestore } from "../support/firestore/index.js";
import { lacks } from "../support/programs.js";
import { quiet } from "../support/project.js";
import { scratchDatabase } from "../support/scratch.js";
import { chunkContract } from "./chunk-store-contract.js";

describe.for([
  { name: "PostgreSQL", missing: lacks("initdb") },
  { name: "Firestore", missing: false },
])("on $name", ({ name, missing }) => {
  describe.skipIf(missing)("the ledger", () => {
    let ledger;
    beforeAll(async () => {
      const stateFolder = mkdtempSync(join(tmpdir(), "ichido-test-"));
      const firestore = name === "Firestore" ? await openFirestore() : undefined;
      const place = firestore ? { firestore: firestore.settings } : { database: await scratchDatabase() };
      ledger = await openLedger({ ...place, stateFolder }, quiet);
      return async () => {
        await ledger.close();
        await firestore?.close();
        rmSync(stateFolder, { recursive: true });
      };
    });
    chunkContract(() => ledger);
  });
});
