import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { buildConnector } from "undici";
import { expect, it, onTestFinished } from "vitest";
import { Connection } from "../../src/adapters/channels/http/connection.ts";
import { openHttpClient } from "../../src/adapters/channels/http/open-client.ts";
import { steppedClock } from "../support/channels.js";
import { plain, startServer } from "../support/providers.js";

const TIMEOUT_MS = 30_000;
const POST = { method: "POST", path: "/", headers: [], body: "誕生日" };
const failure = (written, code) => ({ kind: "failure", written, code });

async function setUp(answer, originOf = (origin) => origin) {
  const provider = await startServer(answer);
  onTestFinished(provider.close);
  const sockets = [];
  provider.server.on("connection", (socket) => sockets.push(socket));
  const clock = steppedClock();
  const client = await openHttpClient(originOf(provider.origin), {
    concurrency: 4,
    timeoutMs: TIMEOUT_MS,
    clock,
  });
  onTestFinished(() => client.close());
  const arrived = (count) => expect.poll(() => provider.requests.length).toBe(count);
  return { ...provider, client, clock, sockets, arrived };
}

it("reads a reply's status, headers and body, past an interim reply", async () => {
  const { client, requests } = await setUp((_request, response) => {
    response.writeEarlyHints({ link: "</a>; rel=preload" });
    const bytes = Buffer.from("受付");
    response.writeHead(202, { "X-Request-ID": "r1" }).write(bytes.subarray(0, 2));
    response.end(bytes.subarray(2));
  });
  const reply = await client.exchange(POST);
  expect([reply.status, reply.header("x-request-id"), reply.header("absent"), reply.text()]).toEqual([
    202,
    "r1",
    undefined,
    "受付",
  ]);
  expect(requests[0].body).toBe("誕生日");
});

it("reuses a connection, and hangs up before the server would", async () => {
  const { client, server, sockets } = await setUp(() => plain(200));
  server.keepAliveTimeout = 0;
  for (let sent = 0; sent < 5; sent++) await client.exchange(POST);
  expect(sockets.length).toBeLessThan(5);
  await once(sockets.at(-1), "end");
});

it.each(["destroy", "resetAndDestroy"])(
  "notices that the server has closed an idle connection: %s",
  async (hangUp) => {
    const { client, clock, sockets, requests } = await setUp(() => plain(200));
    await client.exchange(POST);
    // The event loop gets no turn between the server's close and the next request.
    sockets[0][hangUp]();
    clock.stall(50);
    const result = await client.exchange(POST);
    expect(result).not.toMatchObject({ written: true });
    expect(requests).toHaveLength(result.kind === "reply" ? 2 : 1);
  },
);

it("does not send again when a reused connection breaks", async () => {
  const { client, requests } = await setUp((request, response) =>
    request.path === "/break" ? void response.destroy() : plain(200),
  );
  await client.exchange(POST);
  expect(await client.exchange({ ...POST, path: "/break" })).toEqual(failure(true, "connection closed"));
  expect((await client.exchange(POST)).status).toBe(200);
  expect(requests.map(({ path }) => path)).toEqual(["/", "/break", "/"]);
});

it("does not send again when undici puts a written request back in its queue", async () => {
  const { origin, requests, clock, arrived } = await setUp(() => undefined);
  let socket;
  const connect = (target, done) => {
    socket = buildConnector({})(target, done);
  };
  const connection = new Connection(origin, { connect }, clock, () => undefined);
  onTestFinished(() => connection.destroy());
  const result = new Promise((resolve) => connection.dispatch([POST], TIMEOUT_MS, resolve));
  await arrived(1);
  socket.destroy(Object.assign(new Error("reset"), { code: "UND_ERR_INFO" }));
  expect(await result).toEqual([failure(true, "connection closed")]);
  expect(requests).toHaveLength(1);
});

it("knows that nothing was written when the TLS handshake fails", async () => {
  const { client } = await setUp(
    () => plain(200),
    (origin) => origin.replace("http", "https"),
  );
  expect(await client.exchange(POST)).toMatchObject({ kind: "failure", written: false });
});

it("writes nothing once the deadline has passed, even if no timer has run", async () => {
  const { client, clock, requests } = await setUp(() => plain(200));
  const late = client.exchange(POST);
  clock.stall(TIMEOUT_MS);
  expect(await late).toEqual(failure(false, "timeout"));
  await client.exchange({ ...POST, path: "/next" });
  expect(requests.map(({ path }) => path)).toEqual(["/next"]);
});

it("ends each request at its own deadline, with one timer", async () => {
  const { client, clock, arrived } = await setUp(() => undefined);
  const ended = [];
  const start = (name, timeoutMs) =>
    client.exchange(POST, timeoutMs).then((result) => ended.push([name, result]));
  const first = start("first");
  clock.advance(1000);
  const [second, short] = [start("second"), start("short", 500)];
  await arrived(3);
  expect(clock.pending()).toBe(1);

  for (const [index, [request, step]] of [
    [short, 500],
    [first, TIMEOUT_MS - 1500],
    [second, 1000],
  ].entries()) {
    clock.advance(step - 1);
    await nextTurn();
    expect(ended).toHaveLength(index);
    clock.advance(1);
    await request;
  }
  expect(ended).toEqual(["short", "first", "second"].map((name) => [name, failure(true, "timeout")]));
  expect(clock.pending()).toBe(0);
});

it.each([
  ["breaks off", (response) => response.write("part", () => response.destroy())],
  ["is too large", (response) => response.write(Buffer.alloc(100_000))],
])("keeps the status of a reply whose body %s", async (_name, misbehave) => {
  const { client } = await setUp((_request, response) => void misbehave(response.writeHead(200)));
  const reply = await client.exchange(POST);
  expect([reply.status, reply.text()]).toEqual([200, ""]);
});

it("keeps the status of a reply whose body never ends", async () => {
  const { client, clock, sockets } = await setUp(
    (_request, response) => void response.writeHead(200).write("part"),
  );
  const pending = client.exchange(POST);
  await expect.poll(() => sockets[0]?.bytesWritten).toBeGreaterThan(0);
  await nextTurn();
  await nextTurn();
  clock.advance(TIMEOUT_MS);
  expect((await pending).status).toBe(200);
});

it("ends what is in flight when closed, and leaves no timer", async () => {
  const { client, clock, arrived } = await setUp(() => undefined);
  const written = client.exchange(POST);
  await arrived(1);
  const unwritten = client.exchange(POST);
  await client.close();
  expect(await written).toEqual(failure(true, "channel closed"));
  expect(await unwritten).toEqual(failure(false, "channel closed"));
  expect(await client.exchange(POST)).toEqual(failure(false, "channel closed"));
  expect(clock.pending()).toBe(0);
});
