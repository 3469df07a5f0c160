import { IchidoError } from "../../../support/errors.ts";
import { readIfPresent, replaceFile } from "./durable-files.ts";
import type { StateFolder } from "./state-folder.ts";

/** The embedded ledger was copied to `place`. While "moving", the copy may or may not be committed. */
export interface MoveNote {
  state: "moving" | "moved";
  installation: string;
  place: string;
}

/** The first release also wrote these, in the same file, for a project that had used PostgreSQL. */
export type PostgresNote = MoveNote | { state: "used" | "abandoned" };

export const MOVE_COMMAND = "`ichido migrate --from-embedded`";

export async function readPostgresNote(folder: StateFolder): Promise<PostgresNote | undefined> {
  const text = await readIfPresent(folder.postgresNote);
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new IchidoError("config", `${folder.postgresNote} is damaged. Restore it from a backup.`, {
      cause,
    });
  }
}

export async function readMoveNote(folder: StateFolder): Promise<MoveNote | undefined> {
  const note = await readPostgresNote(folder);
  return note && "place" in note ? note : undefined;
}

export async function writeMoveNote(folder: StateFolder, note: MoveNote): Promise<void> {
  await folder.prepare();
  await replaceFile(folder.postgresNote, `${JSON.stringify(note)}\n`);
}

export function unfinishedMove({ place }: MoveNote): IchidoError {
  return new IchidoError(
    "config",
    `Moving the embedded ledger to ${place} was interrupted. Run ${MOVE_COMMAND} again to finish it.`,
  );
}

/** The files that a move leaves behind do not know what has been sent since, whatever a lock says. */
export async function refuseIfMoved(folder: StateFolder): Promise<void> {
  const note = await readMoveNote(folder);
  if (!note) return;
  if (note.state === "moving") throw unfinishedMove(note);
  throw new IchidoError(
    "config",
    `This project's ledger was moved to ${note.place}, but the config has no \`database\` key. Put the key back. ` +
      `To start an empty embedded ledger on purpose, delete ${folder.path} and run \`ichido migrate --new-ledger\`.`,
  );
}
