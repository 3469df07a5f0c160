import { onTestFinished } from "vitest";
import { openContext } from "../../src/app/open-context.ts";
import { startService } from "../../src/app/service/service.ts";
import { ROLES } from "../../src/operations/actor.ts";
import { quiet, startCommand } from "./project.js";

/** For a config's `apiKeys`: "admin-key-for-tests" and so on, each named after its role. */
export const API_KEYS = ROLES.map((role) => ({ name: role, key: `${role}-key-for-tests`, role }));

/**
 * `request(method, path, body?, { key, headers })` and its short forms give `{ status, headers, text, json }`.
 * A body that is not text or bytes goes as JSON. The key is the admin's; null sends none.
 */
function clientOf(url) {
  async function request(method, path, body, { key = "admin-key-for-tests", headers } = {}) {
    const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
    const response = await fetch(url + path, {
      method,
      body: raw ? body : JSON.stringify(body),
      headers: {
        ...(key !== null && { authorization: `Bearer ${key}` }),
        ...(body !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
    });
    const text = await response.text();
    const isJson = /[/+]json\b/.test(response.headers.get("content-type") ?? "") && text !== "";
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson ? JSON.parse(text) : undefined,
    };
  }
  return {
    url,
    request,
    get: (path, options) => request("GET", path, undefined, options),
    post: (path, body, options) => request("POST", path, body, options),
  };
}

/**
 * Starts the built `serve` or `worker` on a free port and waits until it is ready. Gives a client, with
 * `child`, `output` and `done` as `startCommand` does, `logs()`, and `stop()`, which sends SIGTERM.
 */
export async function spawnService(project, role = "serve", { env, args = [] } = {}) {
  const command = startCommand([role, "--port", "0", ...args], { cwd: project.folder, env });
  const logs = () =>
    command.output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const { port } = await new Promise((resolve, reject) => {
    command.child.stdout.on("data", function look() {
      const line = logs().find(({ message }) => message === "listening");
      if (!line) return;
      command.child.stdout.off("data", look);
      resolve(line);
    });
    void command.done.then(({ code, stdout, stderr }) =>
      reject(new Error(`${role} exited with ${code} before it was ready:\n${stdout}${stderr}`)),
    );
  });
  function stop() {
    command.child.kill("SIGTERM");
    return command.done;
  }
  return { ...command, ...clientOf(`http://127.0.0.1:${port}`), port, logs, stop };
}

/** The same service inside the test's process, from the source. Options go to `openContext` and `startService`. */
export async function openService(project, options = {}) {
  const context = await openContext({ config: project.config, logger: quiet, ...options });
  let service;
  onTestFinished(async () => {
    await service?.stop();
    await context.ledger.close();
  });
  service = await startService(context, options);
  return { ...service, ...clientOf(service.url), context };
}
