import { existsSync } from "node:fs";
import { chmod, mkdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { replaceFile, syncFolder } from "./durable-files.ts";

/** The .ichido folder beside the config file. */
export class StateFolder {
  readonly path: string;
  /** The embedded ledger's PostgreSQL files. */
  readonly ledger: string;
  /** Held by the one process that has those files open. */
  readonly ownerLock: string;
  /** Tells other processes how to connect to the owner process. */
  readonly ownerAddress: string;
  /**
   * Every process that uses the embedded ledger shares this lock. Taking the ledger out of use needs it
   * exclusively.
   */
  readonly usersLock: string;
  /** Lets only one process at a time try to take the embedded ledger out of use. */
  readonly retireLock: string;
  /** Says where the embedded ledger was moved to. */
  readonly postgresNote: string;
  /** The first release wrote it for a project that had used Firestore. */
  readonly firestoreNote: string;
  /** Lists the ledgers of a config that has no folder of its own for ichido.lock. */
  readonly privateLock: string;
  /** Files of bad rows, for a person to correct. */
  readonly rejected: string;

  constructor(path: string) {
    this.path = resolve(path);
    this.ledger = join(this.path, "ledger");
    this.ownerLock = join(this.path, "owner.lock");
    this.ownerAddress = join(this.path, "owner.json");
    this.usersLock = join(this.path, "users.lock");
    this.retireLock = join(this.path, "retire.lock");
    this.postgresNote = join(this.path, "postgres.json");
    this.firestoreNote = join(this.path, "uses-firestore");
    this.privateLock = join(this.path, "ledgers.lock");
    this.rejected = join(this.path, "rejected");
  }

  /** What this folder has seen of one ledger's history. */
  sightings(installation: string): string {
    return join(this.path, `seen-${encodeURIComponent(installation)}.json`);
  }

  hasLedger(): boolean {
    return existsSync(this.ledger);
  }

  /** The ledger holds addresses and coupon codes: keep it from other users and out of Git. */
  async prepare(): Promise<void> {
    if (await mkdir(this.path, { recursive: true, mode: 0o700 })) await syncFolder(dirname(this.path));
    await chmod(this.path, 0o700);
    const gitignore = join(this.path, ".gitignore");
    if (!existsSync(gitignore)) await replaceFile(gitignore, "*\n");
  }
}
