import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startFirestore } from "../support/firestore/server.js";
import { createDatabase, queryOnce } from "../support/postgres-server.js";
import { findProgram } from "../support/programs.js";

/**
 * How each kind of ledger is started empty, saved to a fixture's folder and put back. `setting` is its line in
 * the config. What it keeps in .ichido/, which is all of an embedded ledger, is saved with the project.
 */
export const LEDGERS = { postgres, embedded, firestore };

async function postgres({ postgresUrl }) {
  const url = await createDatabase(postgresUrl);
  return {
    setting: `database: ${url}`,
    environment: {},
    save(fixture) {
      const dump = execFileSync(findProgram("pg_dump"), ["--no-owner", "--rows-per-insert=100", url]);
      // Lines that start with a backslash are for psql.
      writeFileSync(join(fixture, "ledger.sql"), String(dump).replace(/^\\(un)?restrict .*\n/gm, ""));
    },
    restore: (fixture) => queryOnce(url, readFileSync(join(fixture, "ledger.sql"), "utf8")),
    close() {},
  };
}

function embedded() {
  return { setting: "", environment: {}, save() {}, restore() {}, close() {} };
}

async function firestore({ clock }) {
  const names = new Set();
  const server = await startFirestore({
    onCommit(writes) {
      for (const { update } of writes) if (update) names.add(update.name);
    },
  });
  const { documents } = server;
  const setServerTime = (ms) => {
    documents.aheadMs = ms - Date.now();
  };
  setServerTime(clock.now());
  return {
    setting: "firestore: { project: demo-upgrade }",
    environment: { FIRESTORE_EMULATOR_HOST: server.host },
    save(fixture) {
      const lines = [...names]
        .flatMap((name) => documents.get(name) ?? [])
        .map(({ name, createTime, fields }) => ({ name, createdAt: createTime.seconds * 1000, fields }))
        .map((document) => `${JSON.stringify(document, bytesAsBase64)}\n`);
      writeFileSync(join(fixture, "documents.jsonl"), lines.join(""));
    },
    restore(fixture) {
      for (const line of readFileSync(join(fixture, "documents.jsonl"), "utf8").trimEnd().split("\n")) {
        const { name, createdAt, fields } = JSON.parse(line, base64AsBytes);
        setServerTime(createdAt);
        documents.commit([{ update: { name, fields } }]);
      }
      setServerTime(clock.now());
    },
    close: server.close,
  };
}

const bytesAsBase64 = (key, value) => (key === "bytesValue" ? Buffer.from(value).toString("base64") : value);
const base64AsBytes = (key, value) => (key === "bytesValue" ? Buffer.from(value, "base64") : value);
