import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { LEDGERS } from "./ledgers.js";
import { startProviders } from "./providers.js";

const RELEASES = fileURLToPath(new URL("releases", import.meta.url));
export const VERSIONS = readdirSync(RELEASES);
export const releasePath = (...parts) => join(RELEASES, ...parts);
export const readJson = (...parts) => JSON.parse(readFileSync(releasePath(...parts), "utf8"));

const STATE = "state.tar.br";
/** A window that spans the whole archive lets PostgreSQL's template databases cost almost nothing. */
const SMALLEST = { [constants.BROTLI_PARAM_LARGE_WINDOW]: 1, [constants.BROTLI_PARAM_LGWIN]: 26 };
const LARGE_WINDOW = { [constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: 1 };

/** A running clock that is set to the story's time, so that nothing in a fixture ever expires. */
export function storyClock(time) {
  let aheadMs;
  const clock = {
    set(next) {
      aheadMs = new Date(next) - Date.now();
    },
    now: () => Date.now() + aheadMs,
    elapsed: () => performance.now(),
    after(delayMs, action) {
      const timer = setTimeout(action, delayMs);
      return () => clearTimeout(timer);
    },
  };
  clock.set(time);
  return clock;
}

/** Waits until `lacking()` gives an empty list, and fails with its last one. */
export async function untilNone(lacking, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  for (let left = await lacking(); left.length > 0; left = await lacking()) {
    if (performance.now() > deadline) throw new Error(`Still waiting for: ${JSON.stringify(left)}`);
    await sleep(100);
  }
}

/** A copy of a release's project in a scratch folder, with providers and an empty ledger of one kind. */
export async function startShop({ version, kind, time, postgresUrl }) {
  const fixture = releasePath(version, kind);
  const folder = mkdtempSync(join(tmpdir(), "ichido-upgrade-"));
  const config = join(folder, "ichido.yaml");
  const clock = storyClock(time);
  const providers = await startProviders();
  const ledger = await LEDGERS[kind]({ postgresUrl, clock });
  cpSync(releasePath(version, "project"), folder, { recursive: true });
  appendFileSync(config, `${ledger.setting}\n`);

  return {
    folder,
    config,
    clock,
    providers,
    /** Put it in `process.env` before the project is opened: Google's client looks only there. */
    environment: { ...providers.environment, ...ledger.environment },
    save() {
      ledger.save(fixture);
      const tar = execFileSync("tar", ["-c", "--numeric-owner", ".ichido"], {
        cwd: folder,
        maxBuffer: 2 ** 28,
      });
      writeFileSync(join(fixture, STATE), brotliCompressSync(tar, { params: SMALLEST }));
    },
    async restore() {
      await ledger.restore(fixture);
      const input = brotliDecompressSync(readFileSync(join(fixture, STATE)), { params: LARGE_WINDOW });
      execFileSync("tar", ["-xf", "-", "--no-same-owner"], { cwd: folder, input });
    },
    close() {
      providers.close();
      ledger.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
