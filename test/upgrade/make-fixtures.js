// node test/upgrade/make-fixtures.js <built checkout of a release> [postgres | embedded | firestore | surface ...]
import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { startPostgres } from "../support/postgres-server.js";
import { LEDGERS } from "./ledgers.js";
import { releasePath, startShop } from "./shop.js";
import { packageAt } from "./surface/package.js";
import { PARTS } from "./surface/parts.js";

const [checkout, ...only] = process.argv.slice(2);
const built = packageAt(checkout);
const { version } = built;
const library = built.urlOf(".");
const { openIchido } = await import(library);
const { UNDOCUMENTED } = await import(`./releases/${version}/usage.js`);
const before = await import(`./releases/${version}/before.js`);
const after = await import(`./releases/${version}/after.js`);

process.env.METADATA_SERVER_DETECTION = "none";

/** Long enough for the leases of the process that was killed to run out. */
const FINISH_TIMEOUT_MS = 90_000;

const writeJson = (path, value) => writeFileSync(path, JSON.stringify(value));

async function withShop(options, work) {
  const shop = await startShop(options);
  Object.assign(process.env, shop.environment);
  try {
    return await work(shop);
  } finally {
    shop.close();
  }
}

async function makeLedger(options) {
  mkdirSync(releasePath(version, options.kind), { recursive: true });
  const earlier = await withShop({ ...options, time: before.TIME }, async (shop) => {
    const earlier = await before.live(shop, library);
    shop.save();
    return earlier;
  });
  // The release finishes a restored copy, exactly as the tests will.
  await withShop({ ...options, time: after.TIME }, async (shop) => {
    await shop.restore();
    const ichido = await after.open(shop, openIchido);
    const shown = await after.look(ichido);
    const finished = await after.finish(shop, ichido, earlier, FINISH_TIMEOUT_MS);
    await ichido.close();
    writeJson(releasePath(version, options.kind, "record.json"), { earlier, shown, finished });
  });
}

async function makeSurface(options) {
  const isDocumented = (name) => !UNDOCUMENTED.test(name);
  const surface = {};
  for (const [part, { read }] of Object.entries(PARTS)) {
    const subjects = Object.entries(await read({ built, ...options })).filter(([subject]) =>
      isDocumented(subject),
    );
    surface[part] = Object.fromEntries(
      subjects.map(([subject, facts]) => [subject, facts.filter(isDocumented)]),
    );
  }
  writeJson(releasePath(version, "surface.json"), surface);
}

const migrations = readdirSync(join(checkout, "src"), { recursive: true })
  .filter((path) => /migrations\/.*\.sql$/.test(path))
  .map((path) => [basename(path), hash("sha256", readFileSync(join(checkout, "src", path)))]);
writeJson(releasePath(version, "migrations.json"), Object.fromEntries(migrations.sort()));

const postgres = await startPostgres();
try {
  for (const kind of only.length > 0 ? only : [...Object.keys(LEDGERS), "surface"]) {
    await (kind === "surface" ? makeSurface : makeLedger)({ version, kind, postgresUrl: postgres.url });
    console.log(`Made the ${kind} fixture of ${version}`);
  }
} finally {
  await postgres.remove();
}
execFileSync("npx", ["biome", "format", "--write", releasePath(version)]);
