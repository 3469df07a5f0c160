import { randomUUID } from "node:crypto";
import { appendFileSync, createReadStream, existsSync } from "node:fs";
import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import Papa from "papaparse";
import type { BadRow } from "../../../domain/members/audience.ts";
import { BATCH_ROWS } from "../../../domain/members/limits.ts";
import { memberIdPattern } from "../../../domain/members/values/id.ts";
import { csvText } from "../../../support/csv-output.ts";

export const REJECTS_SUFFIX = ".rejected.csv";

/** The problems of rows whose cells may be under the wrong headers, or past the last. */
const SHIFTED = /^(the header has \d+ cells|a quote is out of place)/;

/** Bad rows with their reasons, as a CSV to mend. */
export async function* rejectsCsv(
  rows: AsyncIterable<BadRow>,
  columns: readonly string[] | undefined,
): AsyncGenerator<string> {
  const header = [
    ...new Set(["rejected_line", "rejected_because", ...(columns?.filter(Boolean) ?? ["row"])]),
  ];
  yield csvText(header);
  let batch: object[] = [];
  for await (const { line, problem, fields } of rows) {
    const surplus = SHIFTED.test(problem)
      ? Object.entries(fields).filter(([name]) => !header.includes(name))
      : [];
    const record = {
      ...(columns ? fields : { row: JSON.stringify(fields) }),
      rejected_line: line,
      rejected_because:
        surplus.length > 0
          ? `${problem}. Left over: ${JSON.stringify(surplus.map(([, cell]) => cell))}`
          : problem,
    };
    if (batch.push(record) < BATCH_ROWS) continue;
    yield csvText(header, batch);
    batch = [];
  }
  if (batch.length > 0) yield csvText(header, batch);
}

/** Takes a member's rows out of a folder's files of bad rows. Returns how many there were. */
export async function eraseRejects(folder: string, memberId: string): Promise<number> {
  if (!existsSync(folder)) return 0;
  const { waitForLock } = await import("fs-native-extensions");
  // Of two erasures at once, the later copy would bring back what the other took out.
  const lock = await open(`${folder}.lock`, "a", 0o600);
  try {
    await waitForLock(lock.fd);
    return await dropRows(folder, new RegExp(memberIdPattern(memberId)));
  } finally {
    await lock.close();
  }
}

async function dropRows(folder: string, pattern: RegExp): Promise<number> {
  let erased = 0;
  for (const name of await readdir(folder)) {
    if (!name.endsWith(REJECTS_SUFFIX)) continue;
    // With the suffix, so that one which a crash left behind is not passed over next time.
    const draft = join(folder, randomUUID() + REJECTS_SUFFIX);
    try {
      const dropped = await copyWithout(pattern, join(folder, name), draft);
      if (dropped > 0) await rename(draft, join(folder, name));
      erased += dropped;
    } finally {
      await rm(draft, { force: true });
    }
  }
  return erased;
}

function copyWithout(pattern: RegExp, from: string, to: string): Promise<number> {
  // A table's rows have the id in its column, unless they are shifted. Other rows are kept whole, as JSON.
  const isKept = ({ rejected_line: _line, ...cells }: Record<string, string>): boolean => {
    const { member_id: id, row = "", rejected_because: problem = "" } = cells;
    if (id === undefined) return !pattern.test(row);
    if (!SHIFTED.test(problem)) return !pattern.test(JSON.stringify(id));
    // A stray quote makes one cell of the rest of its line.
    return !pattern.test(JSON.stringify(Object.values(cells).map((cell) => [cell, cell.split(/[,;\t|]/)])));
  };
  let dropped = 0;
  return new Promise((resolve, reject) => {
    Papa.parse<Record<string, string>>(createReadStream(from, "utf8"), {
      delimiter: ",",
      header: true,
      skipEmptyLines: true,
      // Papa Parse does not wait for this, so only a write that blocks keeps memory flat.
      chunk({ data, meta: { fields = [] } }) {
        const kept = data.filter(isKept);
        dropped += data.length - kept.length;
        appendFileSync(to, (existsSync(to) ? "" : csvText(fields)) + csvText(fields, kept), { mode: 0o600 });
      },
      complete: () => resolve(dropped),
      error: reject,
    });
  });
}
