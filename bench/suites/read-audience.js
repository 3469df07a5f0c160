// Reading and cleaning an audience file in each common spelling, without a ledger.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { interleave } from "../support/rounds.js";

const READER = fileURLToPath(new URL("../support/read-file.js", import.meta.url));
const BLOCK = 1000;
const FIELDS = ["member_id", "name", "email", "phone", "rank", "birthday"];

function cells(n, typed) {
  const line = String(n).padStart(8, "0");
  const [year, month, day] = [1950 + (n % 55), 1 + (n % 12), 1 + (n % 28)];
  const iso = [year, month, day].map((part) => String(part).padStart(2, "0")).join("-");
  const phone = typed ? `090-${line.slice(0, 4)}-${line.slice(4)}` : `+8190${line}`;
  return [
    line,
    `山田 花子${n % 100}`,
    `m${n}@shop.example`,
    phone,
    "gold",
    typed ? `${year}/${month}/${day}` : iso,
  ];
}

const FILES = [
  { name: "clean.csv", lineOf: (n) => cells(n).join() },
  { name: "typed.csv", lineOf: (n) => cells(n, true).join() },
  { name: "quoted.csv", lineOf: (n) => `"${cells(n).join('","')}"` },
  {
    name: "clean.jsonl",
    lineOf: (n) => JSON.stringify(Object.fromEntries(cells(n).map((cell, index) => [FIELDS[index], cell]))),
  },
];

function* textOf({ name, lineOf }, members) {
  if (name.endsWith(".csv")) yield `${FIELDS}\n`;
  for (let start = 0; start < members; start += BLOCK) {
    yield Array.from({ length: Math.min(BLOCK, members - start) }, (_, n) => `${lineOf(start + n)}\n`).join(
      "",
    );
  }
}

export async function run(bench) {
  const { members = 1_000_000, rounds = 1 } = bench.options;
  const files = bench.pick(FILES);
  const folder = await bench.folder();
  for (const file of files) await writeFile(join(folder, file.name), textOf(file, members));

  const results = await interleave(files, rounds, async ({ name }) => {
    const { stdout, peakMiB } = await bench.run([READER, join(folder, name)]);
    const read = JSON.parse(stdout);
    if (read.members !== members) throw new Error(`${name} gave ${read.members} of ${members} members`);
    return { micros: (read.millis * 1000) / members, peakMiB };
  });
  return [
    {
      title: `read-audience: ${members} rows of ${FIELDS.length} fields, median of ${rounds}`,
      columns: { name: "File", micros: ["µs a row", 1], peakMiB: "Peak RSS MiB" },
      rows: [...results].map(([name, result]) => ({ name, ...result })),
      notes: ["typed.csv has 090-… phones and 1992/3/30 dates; the others have E.164 and ISO ones."],
    },
  ];
}
