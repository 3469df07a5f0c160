import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { queryOnce } from "../../test/support/postgres-server.js";
import { findProgram } from "../../test/support/programs.js";
import { CAMPAIGN } from "./birthday.js";
import { installPeers, PEER_VERSIONS } from "./install-peers.js";
import { webhook, writeProject } from "./project.js";

const PEER_MAIN = fileURLToPath(new URL("../peers/main.js", import.meta.url));
const LIBRARY_SEND = fileURLToPath(new URL("./library-send.js", import.meta.url));

/*
 * A contender's `prepare(bench, work)` sets up fresh storage and returns:
 *   send      node arguments that do the whole job
 *   enqueue   for a queue, those that only fill it
 *   deliver   those that do the rest, and that resume after a crash
 *   books()   how many deliveries its own records call `sent` and `unknown`
 *   database  its PostgreSQL URL, if it has one
 */

function ichido({ embedded = false, deduplicates = true, library = false, perRequest, program, settings }) {
  return {
    isIchido: true,
    perRequest,
    deduplicates,
    async prepare(bench, { audience, sink, inFlight }) {
      const database = embedded ? undefined : await bench.database();
      const channel = {
        ...webhook(sink, { concurrency: inFlight, deduplicates, batch: perRequest }),
        ...settings,
      };
      const project = await writeProject(bench, { database, channel, program });
      const books = async () =>
        JSON.parse((await bench.run(project.command("status", CAMPAIGN, "--json"))).stdout).deliveries;
      const send = library ? [LIBRARY_SEND, project.config, audience] : project.send(audience);
      return { database, send, deliver: send, books };
    },
  };
}

export function peer(module, { batched = false, stateless = false, pipelined = false, perRequest } = {}) {
  const version = PEER_VERSIONS[module];
  const needsRedis = module === "bullmq";
  return {
    version,
    needsRedis,
    stateless,
    perRequest,
    async prepare(bench, { audience, members, sink, inFlight }) {
      const database = stateless ? undefined : await bench.database();
      const redisPort = needsRedis ? await bench.redis() : undefined;
      const job = {
        module,
        batched,
        pipelined,
        perRequest,
        audience,
        members,
        database,
        redisPort,
        url: sink.url,
        inFlight,
      };
      const phase = (name) => [PEER_MAIN, name, JSON.stringify(job)];
      const books = async () =>
        (await queryOnce(database, "select count(sent_at)::int as sent, 0 as unknown from coupons"))[0];
      return {
        database,
        send: phase("send"),
        enqueue: version && phase("enqueue"),
        deliver: phase("deliver"),
        books: stateless ? undefined : books,
      };
    },
  };
}

/** `main` ones run by default. `slow` ones default to fewer members. `perRequest` members share a request. */
const CONTENDERS = [
  { name: "ichido", main: true, ...ichido({}) },
  { name: "ichido-unpipelined", ...ichido({ settings: { pipelining: false } }) },
  { name: "ichido-plain", ...ichido({ deduplicates: false }) },
  { name: "ichido-embedded", ...ichido({ embedded: true }) },
  { name: "ichido-library", ...ichido({ library: true }) },
  { name: "handler", main: true, slow: true, ...peer("handler") },
  { name: "pg-boss", slow: true, ...peer("pg-boss") },
  { name: "pg-boss-batched", main: true, ...peer("pg-boss", { batched: true }) },
  { name: "pg-boss-pipelined", ...peer("pg-boss", { batched: true, pipelined: true }) },
  { name: "graphile-worker", slow: true, ...peer("graphile-worker") },
  { name: "bullmq", slow: true, ...peer("bullmq") },
  { name: "bullmq-chunked", ...peer("bullmq", { batched: true }) },
  { name: "ichido-500", main: true, ...ichido({ perRequest: 500 }) },
  { name: "ichido-library-500", ...ichido({ library: true, perRequest: 500 }) },
  { name: "pg-boss-500", main: true, ...peer("pg-boss", { batched: true, perRequest: 500 }) },
  { name: "http-alone", main: true, ...peer("http-alone", { stateless: true }) },
];

/** The contenders that the options ask for and this machine can run, and notes for the table. */
export function chooseContenders(bench) {
  const { mainOnly, only, beside } = bench.options;
  const wanted = bench.pick(CONTENDERS).filter(({ main }) => main || only || !mainOnly);
  const skipped = findProgram("redis-server") ? [] : wanted.filter(({ needsRedis }) => needsRedis);
  const contenders = wanted.filter((contender) => !skipped.includes(contender));

  if (beside)
    contenders.push({ name: "ichido-beside", ...ichido({ program: resolve(beside, "dist/bin/ichido.js") }) });

  const notes = skipped.map(({ name }) => `Skipped ${name}: redis-server is not installed.`);
  if (contenders.some(({ version }) => version)) {
    installPeers();
    notes.push(
      `Peers: ${Object.entries(PEER_VERSIONS)
        .map((entry) => entry.join(" "))
        .join(", ")}.`,
    );
  }
  if (contenders.some(({ needsRedis }) => needsRedis))
    notes.push("Redis: appendonly yes, appendfsync always.");
  return { contenders, notes };
}

/** Enough requests at once to keep a sink of this latency busy. */
export const inFlightAt = (latencyMs) => (latencyMs > 0 ? 1000 : 256);
