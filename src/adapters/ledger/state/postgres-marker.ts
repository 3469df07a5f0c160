import { IchidoError } from "../../../support/errors.ts";
import { readIfPresent, replaceFile } from "./durable-files.ts";
import type { StateFolder } from "./state-folder.ts";

/** What the state folder remembers of PostgreSQL. While there is any marker, no embedded ledger opens. */
export type Marker =
  /** The project has used PostgreSQL. */
  | { state: "used" }
  /** The project has used PostgreSQL, and the embedded ledger here was found to hold no grants or opt-outs. */
  | { state: "abandoned" }
  /** The embedded ledger was copied to `place`. While "moving", the copy may or may not be committed. */
  | { state: "moving" | "moved"; installation: string; place: string };

export const MOVE_COMMAND = "`ichido migrate --from-embedded`";

export async function readMarker(folder: StateFolder): Promise<Marker | undefined> {
  const text = await readIfPresent(folder.marker);
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new IchidoError("config", `${folder.marker} is damaged. Restore it from a backup.`, { cause });
  }
}

export async function writeMarker(folder: StateFolder, marker: Marker): Promise<void> {
  await folder.prepare();
  await replaceFile(folder.marker, `${JSON.stringify(marker)}\n`);
}

export function unfinishedMove(place: string): IchidoError {
  return new IchidoError(
    "config",
    `Moving the embedded ledger to ${place} was interrupted. Run ${MOVE_COMMAND} again to finish it.`,
  );
}

export function howToStartAfresh(folder: StateFolder): string {
  return `To start afresh on purpose, forgetting who has had a coupon, delete ${folder.path}.`;
}

/** Throws if an embedded ledger would not know what this project has already sent. */
export async function refuseIfMarked(folder: StateFolder): Promise<void> {
  const marker = await readMarker(folder);
  if (!marker) return;
  if (marker.state === "moving") throw unfinishedMove(marker.place);
  const history = marker.state === "moved" ? `was moved to ${marker.place}` : "is in PostgreSQL";
  throw new IchidoError(
    "config",
    `This project's ledger ${history}, but the config has no \`database\` key. Put the key back. ` +
      howToStartAfresh(folder),
  );
}
