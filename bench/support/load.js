import { setTimeout } from "node:timers/promises";
import { Pool } from "undici";
import { freePort } from "../../test/support/programs.js";

export const KEY = "key-for-benchmarks";

/** Starts the server that `argsFor(port)` runs, waits until it is ready, and gives a client for it. */
export async function startServer(bench, argsFor, connections) {
  const port = await freePort();
  const child = bench.start(argsFor(String(port)));
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections });
  bench.defer(() => pool.destroy());
  const finished = child.finished();
  await Promise.race([finished, ready(pool)]);
  const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };

  return {
    /** Throws unless the answer is 2xx. A bare handler, since this shares the cores with what it measures. */
    post: (path, body) =>
      new Promise((resolve, reject) => {
        let status;
        pool.dispatch(
          { method: "POST", path, headers, body: JSON.stringify(body) },
          {
            onRequestStart() {},
            onResponseStart(_controller, code) {
              status = code;
            },
            onResponseEnd: () => (status < 300 ? resolve() : reject(new Error(`POST ${path}: ${status}`))),
            onResponseError: (_controller, error) => reject(error),
          },
        );
      }),
    async stop() {
      await child.kill("SIGTERM");
      return finished;
    },
  };
}

async function ready(pool) {
  while (!pool.destroyed) {
    try {
      return await (await pool.request({ method: "GET", path: "/health/ready" })).body.dump();
    } catch (error) {
      if (error.code !== "ECONNREFUSED") throw error;
      await setTimeout(20);
    }
  }
}

/** Calls `act` on each of `items`, with `clients` calls under way. Gives the rate, and percentiles in ms. */
export async function load(items, clients, act) {
  const queue = items.values();
  const times = [];
  const startedAt = performance.now();
  const client = async () => {
    for (const item of queue) {
      const calledAt = performance.now();
      await act(item);
      times.push(performance.now() - calledAt);
    }
  };
  await Promise.all(Array.from({ length: clients }, client));
  return { perSecond: (1000 * times.length) / (performance.now() - startedAt), ...percentiles(times) };
}

export function percentiles(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1];
  return { p50: at(0.5), p99: at(0.99) };
}
