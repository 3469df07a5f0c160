import { randomUUID } from "node:crypto";
import { onTestFinished, vi } from "vitest";
import { startFirestore } from "./server.js";

export { onFirstTry, startFirestore } from "./server.js";

/** Google's emulator, if the tests were started with one. It has no faults to switch on, and sends no bill. */
const EMULATOR = process.env.FIRESTORE_EMULATOR_HOST;

/**
 * An empty Firestore database, which this process and its children reach until `close`.
 * `settings` is the value of the config's `firestore` key. Given `options`, it is always the stand-in, `server`.
 */
export async function openFirestore(options) {
  const server = EMULATOR && !options ? undefined : await startFirestore(options);
  const host = server?.host ?? EMULATOR;
  vi.stubEnv("FIRESTORE_EMULATOR_HOST", host);
  const settings = { project: `demo-${randomUUID().slice(0, 8)}`, database: "(default)" };
  return { settings, host, server, close: () => server?.close() };
}

/** The same, until the test ends. */
export async function scratchFirestore(options) {
  const firestore = await openFirestore(options);
  onTestFinished(firestore.close);
  return firestore;
}
