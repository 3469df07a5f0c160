import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/** A built checkout, reached only through what its package.json declares. */
export function packageAt(checkout) {
  const manifest = JSON.parse(readFileSync(resolve(checkout, "package.json"), "utf8"));
  const pathOf = (entry) => resolve(checkout, manifest.exports[entry]);
  const urlOf = (entry) => pathToFileURL(pathOf(entry)).href;
  const command = resolve(checkout, manifest.bin.ichido);
  return {
    version: manifest.version,
    command,
    pathOf,
    urlOf,
    load: (entry) => import(urlOf(entry)),
    run: (args, options) =>
      new Promise((done) => {
        execFile(process.execPath, [command, ...args], options, (error, stdout, stderr) =>
          done({ code: error ? error.code : 0, stdout, stderr }),
        );
      }),
  };
}
