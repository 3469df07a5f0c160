import { openHttpClient } from "../../dist/adapters/channels/http/open-client.js";
import { PIPELINE_DEPTH } from "../../dist/adapters/channels/http/pipeline-gate.js";
import { Pipelining } from "../../dist/adapters/channels/http/pipelining.js";
import { systemClock as clock } from "../../dist/support/clock.js";

const ACCEPTED = { kind: "accepted" };

/** Lends a peer Ichido's own HTTP client, to show how much of the difference is pipelining. */
export async function pipelinedClient({ url, inFlight }) {
  const context = { concurrency: inFlight, timeoutMs: 10_000, clock, pipelineDepth: PIPELINE_DEPTH };
  const client = await openHttpClient(url, context);
  const read = ({ status, code }) =>
    status === 200 ? ACCEPTED : { kind: "unknown", detail: status ?? code };
  const pipelining = new Pipelining(client, read);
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
        pipelining.send({ method: "POST", path: "/send", headers, body }, ({ kind, detail }) => {
          room++;
          startSoon();
          if (kind === "accepted") resolve();
          else reject(new Error(`The sink answered ${detail}`));
        });
      });
      startSoon();
    });
  return { post, close: () => client.close() };
}
