import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDatabase } from "../../support/postgres-server.js";
import { startProviders } from "../providers.js";
import { commandsOf, configKeysOf, exportsOf } from "./declared.js";

/** Runs one of a release's programs in an empty folder, with an empty database. */
const program = (name) => ({
  needsPostgres: true,
  async read({ built, version, postgresUrl }) {
    const usage = await import(`../releases/${version}/usage.js`);
    const folder = mkdtempSync(join(tmpdir(), "ichido-upgrade-"));
    const providers = await startProviders();
    try {
      return await usage[name](built, { folder, providers, database: await createDatabase(postgresUrl) });
    } finally {
      providers.close();
      rmSync(folder, { recursive: true, force: true });
    }
  },
});

/** The parts of a release's surface.json, and how each is read from a built package. */
export const PARTS = {
  "commands and flags": {
    read: ({ built, released }) => commandsOf(built, released && Object.keys(released)),
  },
  "config keys": { read: ({ built }) => configKeysOf(built) },
  "exports and types": { read: ({ built }) => exportsOf(built) },
  "results of commands": program("useCommands"),
  "HTTP routes": program("useRoutes"),
  "results of the library": program("useLibrary"),
};
