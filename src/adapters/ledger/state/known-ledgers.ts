import { existsSync } from "node:fs";
import type { KnownLedger, LedgerKind } from "../../../domain/ledger/identity.ts";
import { IchidoError, messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import { type LockEntry, readLock, writeLock } from "./lock-file.ts";
import { readPostgresNote } from "./move-note.ts";
import type { StateFolder } from "./state-folder.ts";

/** Where the config says that the ledger is. */
export interface LedgerAddress {
  kind: LedgerKind;
  place: string;
}

/** The ledgers that a project has used, as far as they bear on the one at `address`. */
export class KnownLedgers {
  /** The file in which that ledger is to be listed. */
  readonly path: string;
  readonly #folder: StateFolder;
  readonly #address: LedgerAddress;
  readonly #private: boolean;

  /** Without a `lockFile`, they are listed in the state folder. */
  constructor(folder: StateFolder, lockFile: string | undefined, address: LedgerAddress) {
    this.path = lockFile ?? folder.privateLock;
    this.#folder = folder;
    this.#address = address;
    this.#private = lockFile === undefined;
  }

  async list(): Promise<KnownLedger[]> {
    const locked = await readLock(this.path);
    const noted = await this.#noted(locked.length > 0);
    if (!this.#private) return [...locked, ...noted];
    // One program may open many configs, such as one for each shop or test. Each address is then its own project.
    const { kind, place } = this.#address;
    const here = locked.filter((each) => each.place === place);
    const all = [...locked, ...noted];
    return here.length > 0 || all.some((each) => each.kind === kind)
      ? [...here, ...noted.filter((each) => each.installation)]
      : all;
  }

  /** Lists a ledger, in place of the embedded one that it was moved from or that is `abandoned`. */
  async add(installation: string, logger: Logger, abandoned?: string): Promise<void> {
    const { kind, place } = this.#address;
    const entry: LockEntry = { installation, kind, ...(this.#private && { place }) };
    const locked = await readLock(this.path);
    if (
      locked.some(
        (each) => each.installation === installation && each.kind === kind && each.place === entry.place,
      )
    )
      return;
    const isReplaced = (each: LockEntry): boolean =>
      each.kind === "embedded" && [installation, abandoned].includes(each.installation);
    try {
      if (this.#private) await this.#folder.prepare();
      await writeLock(this.path, [...locked.filter((each) => !isReplaced(each)), entry]);
    } catch (cause) {
      // A read-only folder is usual in a container. It is a problem only if the next start would be refused.
      if (locked.length === 0 || locked.some((each) => each.installation === installation)) {
        logger.info({ reason: messageOf(cause) }, `Could not list the ledger in ${this.path}`);
        return;
      }
      throw new IchidoError(
        "config",
        `The ledger is ready, but ${this.path} cannot be written (${messageOf(cause)}). ` +
          `Add this line to its \`ledgers\`:\n  - { installation: ${installation}, kind: ${kind} }`,
        { cause },
      );
    }
  }

  /** What the state folder says. Apart from a move, it counts only until the project has a lock. */
  async #noted(hasLock: boolean): Promise<KnownLedger[]> {
    const folder = this.#folder;
    const note = await readPostgresNote(folder);
    if (note?.state === "moved") return [{ kind: "postgres", installation: note.installation }];
    if (hasLock) return [];
    const privately = await readLock(folder.privateLock);
    if (privately.length > 0) return privately;
    // The first release noted only the kind of ledger.
    if (existsSync(folder.firestoreNote)) return [{ kind: "firestore" }];
    // "used" says nothing of an embedded ledger that is here as well.
    return note?.state === "abandoned" || (note && !folder.hasLedger()) ? [{ kind: "postgres" }] : [];
  }
}
