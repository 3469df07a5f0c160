import { once } from "node:events";
import { connect } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { expect, onTestFinished, test } from "vitest";
import { allowSlowBody } from "../../src/app/http/exchanges.ts";
import { listen } from "../../src/app/http/server.ts";

/** A server with one request, sent as far as `start`, on a clock that moves only by `pass`. */
async function exchange(start, handle) {
  let elapsed = 0;
  let due;
  const after = (_delayMs, action) => {
    due = action;
    return () => undefined;
  };
  let arrived;
  const arrival = new Promise((resolve) => {
    arrived = resolve;
  });
  const fetch = (_request, { incoming, outgoing }) => {
    arrived(incoming);
    return handle(incoming, outgoing);
  };
  const server = await listen(fetch, {
    host: "127.0.0.1",
    port: 0,
    clock: { elapsed: () => elapsed, after },
  });
  const client = connect(server.port, "127.0.0.1");
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  client.write(start);
  function pass(seconds) {
    for (let second = 0; second < seconds; second++) {
      elapsed += 1000;
      due();
    }
  }
  return { server, client, incoming: await arrival, pass };
}

const POST = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n";
const GET = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
const echo = async (incoming) => new Response(await text(incoming).catch(() => "cut"));

test("a body has 10 s to arrive", async () => {
  const { client, incoming, pass } = await exchange(POST, echo);
  pass(10);
  expect(incoming.socket.destroyed).toBe(false);
  pass(1);
  expect(await text(client)).toMatch(/^HTTP\/1.1 408 .*application\/problem\+json.*"too_slow"/s);
});

test("an upload may take long, but not stand still", async () => {
  const { client, incoming, pass } = await exchange(POST, echo);
  allowSlowBody(incoming);
  const { socket } = incoming;
  for (let step = 1; step <= 3; step++) {
    client.write("x");
    await expect.poll(() => socket.bytesRead).toBe(POST.length + step);
    pass(25);
  }
  expect(socket.destroyed).toBe(false);
  pass(10);
  expect(await text(client)).toMatch(/^HTTP\/1.1 408 /);
});

test("a client that is waiting for the service is never cut off", async () => {
  const { incoming, pass } = await exchange(GET, () => new Promise(() => undefined));
  pass(600);
  expect(incoming.socket.destroyed).toBe(false);
});

test("a client that stops reading a download is cut off", async () => {
  const { server, client, incoming, pass } = await exchange(GET, (_incoming, outgoing) => {
    Readable.from(Array(1000).fill(Buffer.alloc(2 ** 20))).pipe(outgoing);
    return RESPONSE_ALREADY_SENT;
  });
  await once(client, "readable");
  await expect
    .poll(() => {
      pass(31);
      return incoming.socket.destroyed;
    })
    .toBe(true);
  await server.exchanges.idle();
});
