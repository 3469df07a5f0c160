import { Readable } from "node:stream";
import { openAudienceStream } from "../../src/adapters/audiences/files/file.ts";

export const TOKYO = { timezone: "Asia/Tokyo" };

export async function rowsOf(audience) {
  const rows = [];
  for await (const batch of audience.batches()) rows.push(...batch);
  return rows;
}

export function read(content, { name = "list.csv", ...options } = {}) {
  return rowsOf(openAudienceStream(name, Readable.from([Buffer.from(content)]), { ...TOKYO, ...options }));
}

/** Members, with each bad row as "line: problem" in its place. */
export async function members(content, options) {
  return (await read(content, options)).map((row) => row.member ?? `${row.line}: ${row.problem}`);
}
