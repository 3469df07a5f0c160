import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { GUARDS } from "./mistakes/guards.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Gives each guard a switch while the source is loaded, so that the product itself has none. */
const guardSwitches = {
  name: "guard-switches",
  transform(code, file) {
    if (!file.endsWith(".ts")) return null;
    const switches = Object.entries(GUARDS)
      .filter(([, [holder]]) => code.includes(`function ${holder}(`))
      .map(([name, [holder]]) => `${holder} = switchable("${name}", ${holder});`);
    if (switches.length === 0) return null;
    const imported = `import { switchable } from ${JSON.stringify(pathOf("mistakes/guards.js"))};`;
    return { code: [code, imported, ...switches].join("\n"), map: null };
  },
};

/** Vite reads the TypeScript source, so what is simulated is never a stale build. */
export const load = async (path) => (await runnerImport(pathOf(path), { plugins: [guardSwitches] })).module;
