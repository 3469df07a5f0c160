import { execFile } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchFirestore } from "./firestore/index.js";
import { queryOnce } from "./postgres-server.js";
import { findProgram } from "./programs.js";
import { scratchFolder } from "./scratch.js";

const run = (program, ...args) => promisify(execFile)(findProgram(program), args);

/** Dumps a database, and returns a function that restores the dump into one, by default the same. */
export async function dump(url) {
  const file = join(scratchFolder(), "dump");
  await run("pg_dump", "-Fc", "--no-sync", "-f", file, url);
  return async (target = url) => {
    await queryOnce(target, "drop schema if exists ichido cascade");
    await run("pg_restore", "--single-transaction", "-d", target, file);
  };
}

/** Copies a folder, and returns a function that puts the copy in its place. */
export function copyFolder(path) {
  const copy = join(scratchFolder(), "copy");
  cpSync(path, copy, { recursive: true, preserveTimestamps: true });
  return () => {
    rmSync(path, { recursive: true });
    cpSync(copy, path, { recursive: true, preserveTimestamps: true });
  };
}

/**
 * The Firestore stand-in with a `backUp`, which returns a function that restores. That goes back in time in the same
 * database, where nothing but the lost commits shows it, or else fills the database that is named.
 */
export async function firestoreWithBackups() {
  const names = new Set();
  const { settings, server } = await scratchFirestore({
    onCommit(writes) {
      for (const { update } of writes) if (update) names.add(update.name);
    },
  });
  const { documents } = server;
  function backUp() {
    const kept = [...names].flatMap((name) => documents.get(name) ?? []);
    const updatesIn = (database) =>
      kept.map(({ name, fields }) => ({ update: { name: name.replace("(default)", database), fields } }));
    return (database = "(default)") => {
      const later = [...names].filter((name) => !kept.some((document) => document.name === name));
      if (database === "(default)") documents.commit(later.map((name) => ({ delete: name })));
      documents.commit(updatesIn(database));
    };
  }
  return { settings, backUp };
}
