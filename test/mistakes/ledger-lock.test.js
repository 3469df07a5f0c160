import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { scratchFirestore } from "../support/firestore/index.js";
import { queryOnce } from "../support/postgres-server.js";
import { lacks } from "../support/programs.js";
import { birthdayShop, createProject } from "../support/project.js";
import { startProxy } from "../support/proxy.js";
import { scratchDatabase, scratchFolder } from "../support/scratch.js";
import { UNUSED_URL } from "../support/shop.js";
import { evidence, refusal, sending, shopOn } from "./ledger-shop.js";

const NEW = "ichido migrate --new-ledger";
const IMAGE = { environment: { ICHIDO_REQUIRE_DATABASE: "1" } };
const listed = ({ lock }) => parse(readFileSync(lock, "utf8")).ledgers;
const hasSchema = async (url) =>
  (await queryOnce(url, "select from pg_namespace where nspname = 'ichido'")).length > 0;

/** Each gives a function that makes the config keys of one more empty ledger. */
const SERVERS = {
  postgres: async () => async () => ({ database: await scratchDatabase() }),
  async firestore() {
    const { settings } = await scratchFirestore();
    let count = 0;
    return async () => ({ firestore: { ...settings, database: `ledger-${++count}` } });
  },
};

describe.for(Object.keys(SERVERS))("on %s", (kind) => {
  const missing = kind === "postgres" && lacks("initdb");

  test.skipIf(missing)("another ledger needs --new-ledger once, and listed ones need no step", async () => {
    const emptyLedger = await SERVERS[kind]();
    const [production, staging, foreign] = [await emptyLedger(), await emptyLedger(), await emptyLedger()];
    const shop = shopOn(production);
    const laptop = shop.machine();
    await laptop.run(sending(["m1"]));
    await shop.machine().run(evidence, foreign);
    await expect(laptop.open(staging)).rejects.toMatchObject(refusal(NEW));
    await expect(laptop.open(foreign)).rejects.toMatchObject(refusal("a different ledger"));
    await expect(laptop.open({})).rejects.toMatchObject(refusal("key back"));
    expect(existsSync(join(laptop.state, "ledger"))).toBe(false);

    const { installation } = await laptop.newLedger(staging);
    await laptop.newLedger(staging);
    expect(listed(laptop)).toEqual([
      { installation: expect.any(String), kind },
      { installation, kind },
    ]);
    const clone = shop.machine();
    copyFileSync(laptop.lock, clone.lock);
    for (const machine of [laptop, clone, shop.machine()]) await machine.run(sending(["m1"]), production);
    expect(await clone.run(evidence, staging)).toBeNull();
    expect(shop.told()).toEqual(["m1"]);
  });

  test.skipIf(missing)("the image creates no ledger unasked, and needs no writable folder", async () => {
    const shop = shopOn(await (await SERVERS[kind]())());
    // A file in the way stops root too, unlike permissions.
    const file = join(scratchFolder(), "file");
    writeFileSync(file, "");
    const pod = shop.machine(join(file, "etc"));
    for (const _ of [1, 2]) await expect(pod.open(undefined, IMAGE)).rejects.toMatchObject(refusal(NEW));
    await pod.newLedger(undefined, IMAGE);
    for (const _ of [1, 2]) await pod.run(sending(["m1"]), undefined, IMAGE);
    expect(shop.told()).toEqual(["m1"]);
  });
});

test("a clone without .ichido is refused, and leaves no empty ledger behind", async () => {
  const shop = shopOn({});
  const [laptop, clone] = [shop.machine(), shop.machine()];
  await laptop.run(sending(["m1"]));
  copyFileSync(laptop.lock, clone.lock);
  await expect(clone.open()).rejects.toMatchObject(refusal("Bring the .ichido folder"));
  expect(existsSync(join(clone.state, "ledger"))).toBe(false);
});

describe.skipIf(lacks("initdb"))("ichido.lock", () => {
  test("refuses a dropped schema without creating another, and records who starts again", async () => {
    const database = await scratchDatabase();
    const laptop = shopOn({ database }).machine();
    await Promise.all([1, 2, 3].map(() => laptop.run(evidence)));
    expect(listed(laptop)).toHaveLength(1);
    expect(readFileSync(laptop.lock, "utf8")).not.toMatch(/127\.0\.0\.1|postgres:\/\//);
    await queryOnce(database, "drop schema ichido cascade");
    await expect(laptop.open()).rejects.toMatchObject(refusal(NEW));
    expect(await hasSchema(database)).toBe(false);

    const { installation } = await laptop.newLedger();
    expect(await queryOnce(database, "select action, outcome, details from ichido.audit")).toEqual([
      { action: "newLedger", outcome: "done", details: { installation } },
    ]);
  });

  test("is not replaced when it is damaged", async () => {
    const laptop = shopOn({ database: await scratchDatabase() }).machine();
    for (const text of ["", "<<<<<<< HEAD\nledgers: []\n=======\n"]) {
      writeFileSync(laptop.lock, text);
      await expect(laptop.newLedger()).rejects.toMatchObject(refusal(`${laptop.lock} is damaged`));
    }
  });

  test("follows a project that has only the first release's note", async () => {
    const shop = shopOn({ database: await scratchDatabase() });
    await shop.machine().run(evidence);
    const old = shop.machine();
    mkdirSync(old.state);
    writeFileSync(join(old.state, "postgres.json"), '{"state":"used"}\n');
    await expect(old.open({ database: await scratchDatabase() })).rejects.toMatchObject(refusal(NEW));
    await expect(old.open({})).rejects.toMatchObject(refusal("key back"));
    await old.run(evidence);
    expect(listed(old)).toHaveLength(1);
  });

  test("is not needed by configs that are objects, where each address keeps its own ledger", async () => {
    const folder = scratchFolder();
    const before = process.cwd();
    process.chdir(folder);
    onTestFinished(() => process.chdir(before));
    const [first, second] = [{ database: await scratchDatabase() }, { database: await scratchDatabase() }];
    const program = shopOn(first).machine(folder);
    const anywhere = { folder: undefined };
    for (const ledger of [first, second, first]) await program.run(evidence, ledger, anywhere);
    expect(existsSync(program.lock)).toBe(false);

    await expect(program.open({}, anywhere)).rejects.toMatchObject(refusal("key back"));
    await queryOnce(first.database, "drop schema ichido cascade");
    await expect(program.open(first, anywhere)).rejects.toMatchObject(refusal(NEW));
  });

  test("follows `migrate --from-embedded`, which is no restore, also for a clone with the old lock", async () => {
    const project = await createProject(birthdayShop(UNUSED_URL), { ledger: "embedded" });
    const embedded = await project.open();
    await embedded.sendAll({ detach: true });
    await embedded.close();
    const lock = join(project.folder, "ichido.lock");
    const database = await scratchDatabase();
    const clone = await createProject(birthdayShop(UNUSED_URL, { database }));
    copyFileSync(lock, join(clone.folder, "ichido.lock"));

    project.configure(birthdayShop(UNUSED_URL, { database }));
    const { json } = await project.run("migrate", "--from-embedded", "--json");
    expect(listed({ lock })).toEqual([{ installation: json.installation, kind: "postgres" }]);
    rmSync(join(project.folder, ".ichido", "ledger"), { recursive: true });
    for (const each of [project, clone])
      expect(await (await each.open()).status({ campaign: "birthday" })).toMatchObject({
        members: 3,
        restore: null,
      });
  });
});

test.skipIf(lacks("initdb"))("a worker that starts while PostgreSQL is down waits for it", async () => {
  const proxy = await startProxy(await scratchDatabase());
  onTestFinished(proxy.close);
  proxy.cut();
  const project = await createProject(birthdayShop(UNUSED_URL, { database: proxy.url }));
  const [patient, stopped] = [1, 2].map(() => project.start("worker", "--port", "0"));
  const says = ({ output }, text) => vi.waitUntil(() => output.stdout.includes(text), { timeout: 60_000 });
  for (const worker of [patient, stopped]) await says(worker, "Waiting for the ledger");
  stopped.child.kill("SIGTERM");
  expect((await stopped.done).code).toBe(0);
  proxy.restore();
  await says(patient, "listening");
});
