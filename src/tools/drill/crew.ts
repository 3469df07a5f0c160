import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { packageFile } from "../../support/package-files.ts";
import { DatabaseLink } from "./database-link.ts";
import { AUDIENCE, CAMPAIGN, CONFIG } from "./project.ts";
import type { CountingProvider } from "./provider.ts";

const COMMAND = packageFile("dist/bin/ichido.js");
const TETHER = pathToFileURL(packageFile("dist/tools/drill/tether.js")).href;
const ARGUMENTS = {
  worker: ["worker", "--port", "0"],
  launch: ["send", CAMPAIGN, "--audience", AUDIENCE, "--detach"],
};
const KEPT_OUTPUT = 2000;

export interface Hand {
  readonly name: string;
  readonly role: keyof typeof ARGUMENTS;
  readonly child: ChildProcess;
  readonly link: DatabaseLink | undefined;
  /** True while a fault is active on this process. It gets no second fault meanwhile. */
  troubled: boolean;
}

export interface CrewOptions {
  folder: string;
  database: string | undefined;
  provider: CountingProvider;
  /** A process could not start, or ended in a way that the drill did not cause. */
  onFailure(error: unknown): void;
}

/** Runs the drill's processes, which are the same commands that a shop runs. A killed process is started again. */
export class Crew {
  /** Whether a launch has run to its end. */
  launched = false;
  readonly #options: CrewOptions;
  readonly #hands = new Map<string, Hand>();
  readonly #lives = new Set<Promise<void>>();
  #started = 0;
  #ending: NodeJS.Signals | undefined;

  constructor(options: CrewOptions) {
    this.#options = options;
  }

  get launch(): Hand | undefined {
    return [...this.#hands.values()].find(({ role }) => role === "launch");
  }

  named(name: string): Hand | undefined {
    return this.#hands.get(name);
  }

  start(role: Hand["role"]): void {
    const life = this.#live(role)
      .catch(this.#options.onFailure)
      .finally(() => this.#lives.delete(life));
    this.#lives.add(life);
  }

  kill(hand: Hand): void {
    this.#hands.delete(hand.name);
    hand.child.kill("SIGKILL");
    this.start(hand.role);
  }

  /** Signals every process at once, and resolves when all have gone. */
  async end(signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    this.#ending = signal;
    for (const { child } of this.#hands.values()) child.kill(signal);
    await Promise.all(this.#lives);
    this.#ending = undefined;
  }

  async #live(role: Hand["role"]): Promise<void> {
    const { folder, database, provider } = this.#options;
    const name = `${role}${++this.#started}`;
    const link = database === undefined ? undefined : await DatabaseLink.open(database);
    try {
      if (this.#ending) return;
      const child = spawn(
        process.execPath,
        ["--import", TETHER, COMMAND, ...ARGUMENTS[role], "--config", CONFIG],
        {
          cwd: folder,
          env: {
            ...process.env,
            ICHIDO_REQUIRE_DATABASE: undefined,
            PORT: undefined,
            DRILL_PROVIDER: provider.urlFor(name),
            DRILL_DATABASE: link?.url,
          },
          stdio: ["ignore", "pipe", "pipe", "ipc"],
        },
      );
      let output = "";
      for (const stream of [child.stdout, child.stderr]) {
        stream?.setEncoding("utf8").on("data", (text) => {
          output = (output + text).slice(-KEPT_OUTPUT);
        });
      }
      this.#hands.set(name, { name, role, child, link, troubled: false });

      const [code, signal] = await once(child, "close");
      if (!this.#hands.delete(name) || this.#ending) return;
      if (role === "worker" || code !== 0)
        throw new Error(`A ${role} ended with ${signal ?? code}:\n${output}`);
      this.launched = true;
    } finally {
      link?.close();
    }
  }
}
