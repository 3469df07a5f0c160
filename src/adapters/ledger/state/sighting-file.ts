import { closeSync, constants, openSync, readFileSync, writeFileSync } from "node:fs";
import { z } from "zod";
import type { Mark, Sighting } from "../../../domain/ledger/restore.ts";
import type { SightingStore } from "../../../pipeline/restore/witness.ts";
import { messageOf } from "../../../support/errors.ts";
import type { Logger } from "../../../support/logger.ts";
import { isAbsent } from "./durable-files.ts";
import type { StateFolder } from "./state-folder.ts";

const contents = z.array(
  z.object({
    era: z.number(),
    place: z.string(),
    marks: z.array(z.object({ writer: z.uuid(), count: z.number() })),
  }),
);

/**
 * What the state folder has seen of a ledger. It is written after every claim, so it is overwritten in place
 * and not synced, which takes microseconds. A write that a power cut loses only makes it a poorer witness.
 */
export async function sightingFile(
  folder: StateFolder,
  installation: string,
  logger: Logger,
): Promise<SightingStore> {
  const path = folder.sightings(installation);
  const complaints = new Set<string>();
  function complainOnce(level: "info" | "warn", action: string, error: unknown): void {
    if (!complaints.has(action))
      logger[level](
        { reason: messageOf(error) },
        `Could not ${action} ${path}, which helps to notice a restore`,
      );
    complaints.add(action);
  }
  // A read-only folder is usual in a container.
  await folder.prepare().catch((error) => complainOnce("info", "write", error));

  function load(): { text: string; sightings: Sighting[] } {
    let text = "";
    try {
      text = readFileSync(path, "utf8");
      // It is empty for a moment while another process creates it.
      if (text !== "") return { text, sightings: contents.parse(JSON.parse(text)) };
    } catch (error) {
      if (!isAbsent(error)) complainOnce("warn", "read", error);
    }
    return { text, sightings: [] };
  }

  return {
    read: () => load().sightings,

    write(sighting, checked) {
      const { text, sightings } = load();
      const marksIn = (all: readonly Sighting[]): Mark[] =>
        all.filter(({ era }) => era === sighting.era).flatMap(({ marks }) => marks);
      const covered = marksIn([sighting, ...checked]);
      const newer = marksIn(sightings).filter(
        (mark) => !covered.some(({ writer, count }) => writer === mark.writer && count >= mark.count),
      );
      const next = JSON.stringify([
        ...sightings.filter(({ era }) => era !== sighting.era),
        { ...sighting, marks: [...sighting.marks, ...newer] },
      ]);
      if (next === text.trimEnd()) return;
      try {
        const padding = " ".repeat(Math.max(0, Buffer.byteLength(text) - Buffer.byteLength(next)));
        overwrite(path, next + padding);
      } catch (error) {
        complainOnce("info", "write", error);
      }
    },
  };
}

/** It does not truncate, so that a reader never finds the file empty. */
function overwrite(path: string, text: string): void {
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    writeFileSync(file, text);
  } finally {
    closeSync(file);
  }
}
