import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { readJson, VERSIONS } from "./shop.js";

test.for(VERSIONS)("no migration of %s has been changed, renamed or removed", (version) => {
  const released = readJson(version, "migrations.json");
  const today = readdirSync("src", { recursive: true })
    .filter((path) => basename(path) in released)
    .map((path) => [basename(path), hash("sha256", readFileSync(join("src", path)))]);
  expect(today.sort()).toEqual(Object.entries(released));
});
