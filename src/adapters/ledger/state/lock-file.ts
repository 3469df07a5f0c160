import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { parse, stringify } from "yaml";
import { z } from "zod";
import { LEDGER_KINDS } from "../../../domain/ledger/identity.ts";
import { IchidoError } from "../../../support/errors.ts";
import { readIfPresent, replaceFile } from "./durable-files.ts";

const entry = z.object({
  installation: z.string().min(1),
  kind: z.enum(LEDGER_KINDS),
  /** Only in the private lock, since a committed file names no server. */
  place: z.string().optional(),
});
const lock = z.object({ ledgers: z.array(entry) });

export type LockEntry = z.output<typeof entry>;

const HEADING = `# The ledgers that this project has used. Commit this file; it holds no secret.
# Ichido refuses any other ledger, which would give every member a second coupon.
# To add one on purpose, run: ichido migrate --new-ledger
`;

export async function readLock(path: string): Promise<LockEntry[]> {
  const text = await readIfPresent(path);
  if (text === undefined) return [];
  try {
    return lock.parse(parse(text)).ledgers;
  } catch (cause) {
    throw new IchidoError(
      "config",
      `${path} is damaged. It must list \`ledgers\`, each with an \`installation\` and a \`kind\`. Take it from ` +
        "version control again. After a merge conflict, keep the ledgers of both sides.",
      { cause },
    );
  }
}

export async function writeLock(path: string, ledgers: readonly LockEntry[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await replaceFile(path, HEADING + stringify({ ledgers }), 0o644);
}
