import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { open } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { waitForLock } from "fs-native-extensions";
import { findProgram } from "../programs.js";

/** Where Debian keeps the source of Go libraries. */
export const GOPATH = "/usr/share/gocode";
const CACHE = join(homedir(), ".cache", "ichido");
/** Every program imports this package, so a change to it must rebuild them. */
const SHARED = new URL("loopback/loopback.go", import.meta.url);

/** Built once for each version of its source. Processes that ask together wait for the first. */
export async function buildGo(source) {
  const hash = createHash("sha256").update(readFileSync(source)).update(readFileSync(SHARED));
  const program = join(CACHE, hash.digest("hex").slice(0, 16));
  if (existsSync(program)) return program;
  mkdirSync(CACHE, { recursive: true });
  const lock = await open(join(CACHE, "lock"), "a");
  try {
    await waitForLock(lock.fd);
    if (existsSync(program)) return program;
    const env = { HOME: homedir(), ...process.env, GO111MODULE: "off", CGO_ENABLED: "0", GOPATH };
    await promisify(execFile)(findProgram("go"), ["build", "-o", `${program}.part`, fileURLToPath(source)], {
      env,
    });
    renameSync(`${program}.part`, program);
    return program;
  } finally {
    await lock.close();
  }
}

/** Starts a server that prints its addresses on one line. */
export async function startGo(source, env) {
  const child = spawn(await buildGo(source), { env, stdio: ["pipe", "pipe", "inherit"] });
  const [line] = await once(createInterface(child.stdout), "line");
  return { addresses: line.split(" "), stop: () => child.kill() };
}
