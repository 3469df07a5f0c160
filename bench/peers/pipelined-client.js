import { openHttpClient } from "../../dist/adapters/channels/http/open-client.js";
import { systemClock as clock } from "../../dist/support/clock.js";

/** Lends a peer Ichido's own HTTP client, to show how much of the difference is pipelining. */
export async function pipelinedClient({ url, inFlight }) {
  const client = await openHttpClient(url, {
    concurrency: inFlight,
    timeoutMs: 10_000,
    clock,
    pipelined: true,
  });
  const waiting = [];
  let room = inFlight;
  let isDue = false;

  // Like Ichido, it starts requests together, after all ready replies are read.
  function startSoon() {
    if (isDue) return;
    isDue = true;
    setImmediate(() => {
      isDue = false;
      for (const start of waiting.splice(0, room)) start();
    });
  }

  const post = (headers, body) =>
    new Promise((resolve, reject) => {
      waiting.push(() => {
        room--;
        client.dispatch({ method: "POST", path: "/send", headers, body }, ({ status, code }) => {
          room++;
          startSoon();
          if (status === 200) resolve();
          else reject(new Error(`The sink answered ${status ?? code}`));
        });
      });
      startSoon();
    });
  return { post, close: () => client.close() };
}
