import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createProgram } from "../../src/app/cli/program.ts";
import { freePort } from "../support/programs.js";
import { scratchFolder } from "../support/scratch.js";
import { outputOf, ROOT, start, untilReady } from "./tools.js";

const COMMAND = [process.execPath, join(ROOT, "dist/bin/ichido.js")];

/** A folder like a container's /etc/ichido. */
export function mount(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

function startIchido(args, { command: [program, ...first] = COMMAND, cwd, env }) {
  return start(program, [...first, ...args], { cwd, env: { ICHIDO_REQUIRE_DATABASE: "1", ...env } });
}

export const runIchido = (args, container) => outputOf(startIchido(args, container));

/** Ichido's reading of a command line, without running it. Throws if it is refused. */
export async function parseCommandLine(args) {
  const understood = new Error("understood");
  let parsed;
  const program = createProgram().hook("preAction", (_, command) => {
    parsed = { command: command.name(), args: command.processedArgs, ...command.opts() };
    throw understood;
  });
  await expect(program.parseAsync(args, { from: "user" })).rejects.toBe(understood);
  return parsed;
}

/** Runs a container's `serve` or `worker` line, moved to a loopback port, until `readyPath` answers. */
export async function startContainer(args, container, readyPath = "/health/ready") {
  const parsed = await parseCommandLine(args);
  expect(parsed).toMatchObject({ host: "0.0.0.0", port: 8080 });
  const port = await freePort();
  const metricsPort = parsed.metricsPort && (await freePort());
  const metricsArgs = metricsPort ? ["--metrics-port", String(metricsPort)] : [];
  const server = startIchido(
    [...args, "--host", "127.0.0.1", "--port", String(port), ...metricsArgs],
    container,
  );
  onTestFinished(async () => {
    server.child.kill("SIGKILL");
    await server.done;
  });
  const url = `http://127.0.0.1:${port}`;
  const statusOf = async (path, options) => (await fetch(url + path, options)).status;
  await untilReady(server, async () => (await statusOf(readyPath).catch(() => 0)) === 200);
  return {
    url,
    metricsUrl: `http://127.0.0.1:${metricsPort}/metrics`,
    statusOf,
    async stop() {
      server.child.kill("SIGTERM");
      expect(await outputOf(server)).toContain("shutdown complete");
    },
  };
}
