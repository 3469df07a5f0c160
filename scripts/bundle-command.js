import { readFileSync } from "node:fs";
import { build } from "vite";

/**
 * Loading these and our own modules file by file takes a quarter of a short command's time. Libraries that
 * talk to the network stay outside, where `npm update` mends them. The OpenAPI library extends its copy of zod.
 */
const BUNDLED = [
  "@exodus/bytes",
  "@hono/zod-openapi",
  "commander",
  "croner",
  "fastest-levenshtein",
  "liquidjs",
  "luxon",
  "papaparse",
  "yaml",
  "zod",
];

/** Bundles the compiled command into dist/bin/. The library stays as the compiler wrote it. */
export async function bundleCommand() {
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: true, external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)) },
    build: {
      ssr: true,
      outDir: "dist/bin",
      license: { fileName: "LICENSES.md" },
      rolldownOptions: {
        input: { ichido: "dist/app/cli/main.js" },
        output: { chunkFileNames: "[name]-[hash].js", comments: false },
      },
    },
  });
}
