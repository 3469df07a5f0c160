import { execSync } from "node:child_process";
import { chmodSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { build } from "vite";
import { bundleCommand } from "./bundle-command.js";

rmSync("dist", { recursive: true, force: true });
// Types are checked by `npm run typecheck`; an install need not wait for that.
execSync("tsc --noCheck", { stdio: "inherit" });
await bundleCommand();
// Beside the code that reads them, in the library and in the command.
for (const folder of ["dist/adapters/ledger/postgres", "dist/bin"]) {
  cpSync("src/adapters/ledger/postgres/migrations", `${folder}/migrations`, { recursive: true });
}
chmodSync("dist/bin/ichido.js", 0o755);

const { builtInChannelTypes } = await import("../dist/adapters/channels/registry.js");
const { configJsonSchema } = await import("../dist/app/config/schema.js");
writeFileSync("dist/ichido.schema.json", JSON.stringify(configJsonSchema(builtInChannelTypes), null, 2));

// Under a test runner NODE_ENV is "test", which would bundle React's development build.
process.env.NODE_ENV = "production";
await build({ root: "console", logLevel: "warn" });
