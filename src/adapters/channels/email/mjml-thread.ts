import { createRequire } from "node:module";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { HtmlToTextOptions } from "html-to-text";
import { systemClock } from "../../../support/clock.ts";
import { within } from "../../../support/within.ts";

// MJML runs in a thread, which can be stopped, and gives back MJML's 50 MB when it ends. The thread also lets a
// snapshot be made synchronously, although MJML's API is asynchronous.

export type MjmlResult =
  { html: string; text: string; errors: { line: number; message: string }[] } | { failure: string };

/** Work that yields MJML, and is given the result: undefined if MJML ran out of time or memory. */
export type NeedsMjml<Result> = Generator<string, Result, MjmlResult | undefined>;

export const MOST_SECONDS = 20;
export const MOST_MEGABYTES = 512;
const MOST_HTML_CHARACTERS = 2_000_000;
const MOST_REMEMBERED_CHARACTERS = 10_000_000;

const SKIPPED = ["img", "title", "style", "noscript", 'div[style^="display:none"]'];
const HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"];
const AS_TEXT: HtmlToTextOptions = {
  wordwrap: false,
  // The head too, where an {% assign %} may be.
  baseElements: { selectors: [] },
  selectors: [
    ...SKIPPED.map((selector) => ({ selector, format: "skip" })),
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
    { selector: "tr", format: "block", options: { leadingLineBreaks: 2, trailingLineBreaks: 2 } },
    { selector: "td", format: "inlineSurround", options: { suffix: " " } },
    // With the spaces, Japanese text after a link does not become part of it.
    { selector: "a", options: { linkBrackets: ["( ", " )"], hideLinkHrefIfSameAsText: true } },
  ],
};

const PROGRAM = `
const { workerData: { mjml, htmlToText, asText, port, done } } = require("node:worker_threads");
port.on("message", async (source) => {
  // Some components draw ids, but every process must make the same snapshot.
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  try {
    const { html, errors } = await require(mjml)(source, { ignoreIncludes: true, fonts: {} });
    if (html.length > ${MOST_HTML_CHARACTERS}) throw new Error("its HTML has over ${MOST_HTML_CHARACTERS} characters");
    port.postMessage({ html, errors, text: require(htmlToText).convert(html, asText) });
  } catch (error) {
    port.postMessage({ failure: error.message });
  }
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});`;

interface Running {
  worker: Worker;
  port: MessagePort;
  done: Int32Array;
  /** A caller that blocks cannot hear of this, and waits until its time is up. */
  onDeath?(error: NodeJS.ErrnoException): void;
  idle: NodeJS.Timeout;
}

/** A thread that starts when it is needed, and remembers its latest results. */
class MjmlThread {
  readonly results = new Map<string, MjmlResult>();
  readonly #idleMs: number;
  #characters = 0;
  #running: Running | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(idleMs: number) {
    this.#idleMs = idleMs;
  }

  runBlocking(source: string): MjmlResult | undefined {
    const { port, done } = this.#ask(source);
    // The notice of the answer before may still be on its way, so being woken proves nothing.
    while (Atomics.wait(done, 0, 0, MOST_SECONDS * 1000) === "ok");
    return this.#finish(source, receiveMessageOnPort(port)?.message);
  }

  run(source: string): Promise<MjmlResult | undefined> {
    const result = this.#queue.then(async () => this.results.get(source) ?? this.#runAlone(source));
    // The caller gets the error.
    this.#queue = result.catch(() => undefined);
    return result;
  }

  remember(source: string, result: MjmlResult): void {
    if (this.results.has(source)) return;
    if (this.#characters > MOST_REMEMBERED_CHARACTERS) {
      this.results.clear();
      this.#characters = 0;
    }
    this.results.set(source, result);
    this.#characters += source.length + JSON.stringify(result).length;
  }

  async #runAlone(source: string): Promise<MjmlResult | undefined> {
    const running = this.#ask(source);
    const answered = new Promise<MjmlResult | NodeJS.ErrnoException>((resolve) => {
      running.port.once("message", resolve);
      running.onDeath = resolve;
    });
    const answer = await within(systemClock, MOST_SECONDS * 1000, answered);
    if (!(answer instanceof Error)) return this.#finish(source, answer);
    this.#stop();
    if (answer.code !== "ERR_WORKER_OUT_OF_MEMORY") throw answer;
    return undefined;
  }

  #ask(source: string): Running {
    this.#running ??= this.#start();
    const { port, done, idle } = this.#running;
    idle.refresh();
    Atomics.store(done, 0, 0);
    port.postMessage(source);
    return this.#running;
  }

  #finish(source: string, answer: MjmlResult | undefined): MjmlResult | undefined {
    this.#running?.idle.refresh();
    if (answer) this.remember(source, answer);
    else this.#stop();
    return answer;
  }

  #start(): Running {
    const { port1: port, port2 } = new MessageChannel();
    const done = new Int32Array(new SharedArrayBuffer(4));
    const { resolve } = createRequire(import.meta.url);
    const libraries = { mjml: resolve("mjml"), htmlToText: resolve("html-to-text") };
    const worker = new Worker(PROGRAM, {
      eval: true,
      execArgv: [],
      workerData: { ...libraries, asText: AS_TEXT, port: port2, done },
      transferList: [port2],
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES },
    });
    const running: Running = {
      worker,
      port,
      done,
      idle: setTimeout(() => this.#stop(), this.#idleMs).unref(),
    };
    worker.on("error", (error) => running.onDeath?.(error)).unref();
    return running;
  }

  #stop(): void {
    clearTimeout(this.#running?.idle);
    void this.#running?.worker.terminate();
    this.#running = undefined;
  }
}

// Two threads, so that a live campaign never waits behind a draft, and drafts cannot push out its result.
const forLive = new MjmlThread(1000);
/** An author will go on typing. */
const forDrafts = new MjmlThread(300_000);

/** Blocks the process, unless this MJML has been compiled before. */
export function withMjml<Result>(work: NeedsMjml<Result>): Result {
  let step = work.next();
  while (!step.done) {
    const known = resultOf(step.value);
    if (known) forLive.remember(step.value, known);
    step = work.next(known ?? forLive.runBlocking(step.value));
  }
  return step.value;
}

export async function withMjmlAsync<Result>(work: NeedsMjml<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(resultOf(step.value) ?? (await forDrafts.run(step.value)));
  return step.value;
}

const resultOf = (source: string): MjmlResult | undefined =>
  forLive.results.get(source) ?? forDrafts.results.get(source);
