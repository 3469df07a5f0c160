import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lacks } from "../support/programs.js";
import { birthdayShop, COMMAND, createProject, SEND } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";
import { scratchFolder } from "../support/scratch.js";

/** Runs `ichido <line>` in a shell in which a file is full at 512 bytes. */
function onSmallDisk(cwd, line) {
  const args = ["-c", `ulimit -f 1; exec "$0" "$1" ${line}`, process.execPath, COMMAND];
  return new Promise((resolve) => {
    execFile("sh", args, { cwd }, (error, _stdout, stderr) => resolve({ code: error?.code ?? 0, stderr }));
  });
}

function expectMessage({ code, stderr }, message) {
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).not.toBe(0);
}

async function shopOf(members) {
  const receiver = await startReceiver();
  const project = await createProject(birthdayShop(receiver.url), { members, ledger: "postgres" });
  const read = (name) => readFileSync(join(project.folder, name), "utf8");
  return { ...project, receiver, read, shell: (line) => onSmallDisk(project.folder, line) };
}

describe.skipIf(!existsSync("/dev/full") || lacks("initdb"))("on a full disk", () => {
  test("send finishes and export takes back its half file, and both say so", async () => {
    const shop = await shopOf(50);
    expectMessage(await shop.shell(`${SEND.join(" ")} > /dev/full`), /Standard output.*no space left/);
    expect(shop.receiver.requests).toHaveLength(50);

    shop.write("all.csv", "earlier\n");
    const [device, appended, cancelled] = await Promise.all([
      shop.shell("export birthday > /dev/full"),
      shop.shell("export birthday >> all.csv"),
      shop.shell("cancel birthday --reached reached.csv"),
    ]);
    expectMessage(device, /^Standard output could not be written \(ENOSPC.*\n$/);
    expectMessage(appended, /^Standard output could not be written \(EFBIG.*\n$/);
    expect(shop.read("all.csv")).toBe("earlier\n");
    expectMessage(cancelled, /is cancelled, but reached.csv could not be written/);
    expect(readdirSync(shop.folder)).not.toContain("reached.csv");
  });

  test("a file of bad rows is whole or absent", async () => {
    const shop = await shopOf(0);
    shop.write("members.csv", `member_id,name\n${",Nobody\n".repeat(100)}`);
    expectMessage(await shop.shell(`${SEND.join(" ")} --rejects bad.csv`), /could not be written to bad.csv/);
    expect(readdirSync(shop.folder)).not.toContain("bad.csv");
  });

  test("output that is cut in its last write is noticed", async () => {
    expectMessage(await onSmallDisk(scratchFolder(), "--help > help.txt"), /Standard output/);
  });

  test("a worker that cannot write its log stops", async () => {
    const shop = await shopOf(0);
    expectMessage(await shop.shell("worker --port 0 > /dev/full"), /^Standard output.*\n$/);
  });

  test("init leaves nothing that would stop it from running again", async () => {
    const folder = scratchFolder();
    expectMessage(await onSmallDisk(folder, "init"), /ichido.schema.json could not be written/);
    expect(readdirSync(folder)).toEqual([]);
  });
});
