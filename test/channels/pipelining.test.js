import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { PIPELINE_DEPTH as DEPTH, PipelineGate } from "../../src/adapters/channels/http/pipeline-gate.ts";
import { loadConfig } from "../../src/app/config/load.ts";
import { dispatchOf } from "../../src/domain/channels/dispatch.ts";
import { openChannel } from "../../src/pipeline/deliver/start-worker.ts";
import { steppedClock } from "../support/channels.js";
import { birthdayShop } from "../support/project.js";

const TIMEOUT_MS = 10_000;
/** How many accepted requests open the gate at first. */
const STRETCH = 500;

const reply = (status, header = "") => `HTTP/1.1 ${status} X\r\n${header}content-length: 0\r\n\r\n`;
const inOrder = (statuses, socket) => socket.write(statuses.map((status) => reply(status)).join(""));
const kinds = (outcomes) => outcomes.map(({ kind }) => kind);
const times = (count, value) => Array(count).fill(value);

/**
 * A webhook channel whose receiver takes whatever arrives in one write. `statusOf(key, tries)` decides on each
 * request, and `answer(statuses, socket)` writes the replies to a pipeline. The clock stands still.
 */
async function setUp(settings) {
  const receiver = {
    statusOf: () => 200,
    answer: inOrder,
    answerOne: inOrder,
    writes: [],
    tries: new Map(),
    accepted: new Set(),
  };
  const take = (key) => {
    receiver.tries.set(key, (receiver.tries.get(key) ?? 0) + 1);
    const status = receiver.statusOf(key, receiver.tries.get(key));
    if (status < 300) receiver.accepted.add(key);
    return status;
  };
  const sockets = [];
  receiver.die = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  const server = createServer((socket) => {
    sockets.push(socket);
    // The sender resets a connection that it has given up.
    socket.on("error", (error) => expect.soft(error.code).toMatch(/ECONNRESET|EPIPE/));
    socket.on("data", (bytes) => {
      const keys = [...String(bytes).matchAll(/idempotency-key: (\S+)/g)].map(([, key]) => key);
      receiver.writes.push(keys);
      (keys.length > 1 ? receiver.answer : receiver.answerOne)(keys.map(take), socket);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(receiver.die);

  const clock = steppedClock();
  const channel = { dedupesFor: "24h", timeout: `${TIMEOUT_MS}ms`, ...settings };
  const config = await loadConfig({
    config: birthdayShop(`http://127.0.0.1:${server.address().port}`, { channel }),
  });
  const { channel: opened } = await openChannel({ config, clock, random: Math.random }, "push");
  onTestFinished(opened.close);

  let sent = 0;
  const sendKeys = (keys) =>
    Promise.all(
      keys.map((key) => new Promise((resolve) => dispatchOf(opened)({ key, payload: {} }, resolve))),
    );
  const send = (count) => sendKeys(Array.from({ length: count }, () => `k${sent++}`));
  async function warmUp() {
    for (let left = STRETCH; left > 0; left -= 5) await send(5);
    receiver.writes.length = 0;
  }
  const sizes = () => receiver.writes.splice(0).map((keys) => keys.length);
  return { receiver, clock, close: opened.close, send, sendKeys, warmUp, sizes };
}

/** The keys of one pipeline: a, b, c and so on. */
const KEYS = Array.from({ length: DEPTH }, (_, at) => String.fromCharCode(97 + at));

describe("a webhook that deduplicates", () => {
  it("gets one pipeline after a stretch of accepted requests, and then more at once", async () => {
    const { send, warmUp, sizes, receiver } = await setUp();
    await send(2 * DEPTH);
    expect(sizes()).toEqual(times(2 * DEPTH, 1));
    await warmUp();
    expect(kinds(await send(2 * DEPTH + 3))).toEqual(times(2 * DEPTH + 3, "accepted"));
    expect(sizes().sort()).toEqual([...times(DEPTH + 3, 1), DEPTH]);
    await send(2 * DEPTH + 3);
    expect(sizes().sort()).toEqual([1, 1, 1, DEPTH, DEPTH]);
    expect(new Set(receiver.tries.values())).toEqual(new Set([1]));
  });

  it.each([
    ["does not deduplicate", { dedupesFor: undefined }],
    ["forgets a key within the timeout", { dedupesFor: "10s" }],
    ["has a rate", { rate: "5000/s" }],
    ["has pipelining: false", { pipelining: false }],
  ])("gets none if it %s", async (_name, settings) => {
    const { send, warmUp, sizes } = await setUp(settings);
    await warmUp();
    await send(2 * DEPTH);
    expect(sizes()).toEqual(times(2 * DEPTH, 1));
  });

  it("gives a rejection among accepted requests to its own member", async () => {
    const { receiver, warmUp, sendKeys, send, sizes } = await setUp();
    await warmUp();
    receiver.statusOf = (key) => ({ c: 422, f: 404 })[key] ?? 200;
    expect(kinds(await sendKeys(KEYS))).toEqual(
      KEYS.map((key) => ({ c: "rejected", f: "rejected" })[key] ?? "accepted"),
    );
    expect(sizes()).toEqual([DEPTH, ...times(DEPTH, 1)]);
    await send(DEPTH);
    expect(sizes()).toEqual(times(DEPTH, 1));
  });

  it("loses nobody when the replies come in the wrong order", async () => {
    const { receiver, warmUp, sendKeys } = await setUp();
    await warmUp();
    receiver.statusOf = (key, tries) => (key === "a" && tries === 1 ? 500 : 200);
    receiver.answer = (statuses, socket) => inOrder(statuses.reverse(), socket);
    expect(kinds(await sendKeys(KEYS))).toEqual(times(DEPTH, "accepted"));
    expect(KEYS.filter((key) => !receiver.accepted.has(key))).toEqual([]);
  });

  it.each([
    ["says that it closes", (_, socket) => socket.end(reply(200) + reply(200, "connection: close\r\n"))],
    ["closes", (_, socket) => socket.end(reply(200))],
    ["is reset", (_, socket) => socket.resetAndDestroy()],
    ["refuses pipelines", (statuses, socket) => inOrder(statuses.fill(400), socket)],
  ])("sends each request again alone if the connection %s", async (_name, answer) => {
    const { receiver, warmUp, sendKeys, sizes } = await setUp();
    await warmUp();
    receiver.answer = answer;
    expect(kinds(await sendKeys(KEYS))).toEqual(times(DEPTH, "accepted"));
    expect(sizes()).toEqual([DEPTH, ...times(DEPTH, 1)]);
  });

  it("leaves a pipeline in doubt if the receiver is gone when it is repeated", async () => {
    const { receiver, warmUp, sendKeys } = await setUp();
    await warmUp();
    receiver.answer = receiver.die;
    expect(kinds(await sendKeys(KEYS))).toEqual(times(DEPTH, "unknown"));
  });

  it("leaves a pipeline in doubt at its timeout, and writes nothing after it", async () => {
    const { receiver, clock, warmUp, sendKeys, sizes } = await setUp();
    await warmUp();
    receiver.answer = () => clock.advance(TIMEOUT_MS);
    expect(await sendKeys(KEYS)).toEqual(
      times(DEPTH, { kind: "unknown", detail: "no reply: timeout, in a pipeline" }),
    );
    expect(sizes()).toEqual([DEPTH]);
  });

  it("gets nothing from a process that was frozen until the timeout", async () => {
    const { clock, warmUp, send, sizes } = await setUp();
    await warmUp();
    const late = send(DEPTH + 1);
    clock.stall(TIMEOUT_MS);
    expect(await late).toMatchObject(times(DEPTH + 1, { kind: "retry", cause: "unreachable" }));
    expect(sizes()).toEqual([]);
  });

  it("is never wrong about a member, whatever it answers and in whatever order", async () => {
    const status = fc.constantFrom(200, 200, 200, 204, 401, 409, 422, 500);
    const plan = fc.record({
      firsts: fc.array(status, { minLength: DEPTH, maxLength: DEPTH }),
      seconds: fc.array(status, { minLength: DEPTH, maxLength: DEPTH }),
      order: fc.shuffledSubarray([...KEYS.keys()], { minLength: DEPTH - 1 }),
    });
    const property = fc.asyncProperty(plan, async ({ firsts, seconds, order }) => {
      const { receiver, warmUp, sendKeys, sizes, close } = await setUp();
      await warmUp();
      // A gateway may refuse any request for now, but a receiver that deduplicates does not reject what it has accepted.
      receiver.statusOf = (key, tries) => {
        const status = (tries === 1 ? firsts : seconds)[KEYS.indexOf(key)];
        return status === 422 && receiver.accepted.has(key) ? 200 : status;
      };
      receiver.answer = (statuses, socket) => {
        inOrder(
          order.map((at) => statuses[at]),
          socket,
        );
        if (order.length < DEPTH) socket.end();
      };
      const outcomes = await sendKeys(KEYS);
      await close();
      expect(sizes()[0]).toBe(DEPTH);
      for (const [at, key] of KEYS.entries()) {
        const allowed = receiver.accepted.has(key) ? ["accepted"] : ["rejected", "retry"];
        expect([...allowed, "unknown"]).toContain(outcomes[at].kind);
        expect(receiver.tries.get(key)).toBeLessThanOrEqual(2);
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it("repeats nothing at once when it is asked to wait", async () => {
    for (const [throttled, kind] of [
      [KEYS, "retry"],
      [KEYS.slice(8), "unknown"],
    ]) {
      const { receiver, warmUp, sendKeys, sizes } = await setUp();
      await warmUp();
      receiver.statusOf = (key) => (throttled.includes(key) ? 429 : 200);
      receiver.answer = (statuses, socket) =>
        socket.write(
          statuses
            .map((status) => reply(status, "retry-after: 60\r\n"))
            .reverse()
            .join(""),
        );
      expect(await sendKeys(KEYS)).toMatchObject(times(DEPTH, { kind, retryAfterMs: 60_000 }));
      expect(sizes()).toEqual([DEPTH]);
    }
  });

  it("does not take a surplus reply for the answer to a repeat", async () => {
    const { receiver, warmUp, sendKeys } = await setUp();
    await warmUp();
    receiver.statusOf = (key) => (key === "a" ? 422 : 200);
    receiver.answer = (statuses, socket) => inOrder([...statuses, 200], socket);
    expect((await sendKeys(KEYS))[0].kind).toBe("rejected");
  });

  it.each([
    ["closes each connection", ([status], socket) => socket.end(reply(status, "connection: close\r\n"))],
    ["answers each request twice", ([status], socket) => inOrder([status, status], socket)],
  ])("gets no pipeline if it %s", async (_name, answerOne) => {
    const { receiver, warmUp, send, sizes } = await setUp();
    receiver.answerOne = answerOne;
    await warmUp();
    expect(kinds(await send(DEPTH))).toEqual(times(DEPTH, "accepted"));
    expect(sizes()).toEqual(times(DEPTH, 1));
  });

  it.each([401, 422])(
    "keeps the doubt if the repeat of a request that may have worked gets %i",
    async (status) => {
      const { receiver, warmUp, sendKeys } = await setUp();
      await warmUp();
      receiver.statusOf = (key, tries) => (tries === 2 ? status : key === "h" ? 422 : 200);
      expect(kinds(await sendKeys(KEYS))).toEqual(times(DEPTH, "unknown"));
    },
  );
});

describe("the gate", () => {
  /** Accepts requests alone, `everyMs` apart, and returns the time at the end. */
  function accept(gate, count, { from = 0, everyMs = 0 } = {}) {
    for (let at = 1; at <= count; at++) gate.answeredAlone(true, from + at * everyMs);
    return from + count * everyMs;
  }

  function openGate() {
    const gate = new PipelineGate(64);
    accept(gate, STRETCH);
    return gate;
  }

  it("opens only at a high pace, and closes when the pace falls", () => {
    const slow = new PipelineGate(64);
    expect(slow.admits(accept(slow, 10 * STRETCH, { everyMs: 0.5 }))).toBe(false);
    const quick = new PipelineGate(64);
    const now = accept(quick, STRETCH, { everyMs: 0.3 });
    expect([quick.admits(now), quick.admits(now + 1000)]).toEqual([true, false]);
  });

  it("stays shut if the pace comes from many slow requests at once", () => {
    const gate = new PipelineGate(2000);
    expect(gate.admits(accept(gate, 10_000, { everyMs: 0.1 }))).toBe(false);
  });

  it("closes when a request is refused", () => {
    const gate = openGate();
    gate.answeredAlone(false, 0);
    expect(gate.admits(0)).toBe(false);
  });

  it.each([
    ["one after another", DEPTH - 1, false],
    ["side by side", 0.1, true],
  ])("judges a receiver that takes a pipeline's requests %s", (_name, spreadMs, staysOpen) => {
    const gate = openGate();
    for (let ended = 0; ended < 20; ended++) {
      gate.pipelineStarted();
      gate.pipelineEnded(true, { startedAt: 0, spreadMs }, 1 + spreadMs);
    }
    expect(gate.admits(10)).toBe(staysOpen);
  });

  it("waits twice as long after each failure, however many pipelines it took", () => {
    const gate = openGate();
    for (const [now, stretches] of [
      [1, 2],
      [2, 4],
    ]) {
      for (const _ of KEYS) gate.pipelineStarted();
      for (const _ of KEYS) gate.pipelineEnded(false, { startedAt: now - 0.5, spreadMs: 0 }, now);
      accept(gate, stretches * STRETCH - 1, { from: now });
      expect(gate.admits(now)).toBe(false);
      accept(gate, 1, { from: now });
      expect(gate.admits(now)).toBe(true);
    }
  });
});
