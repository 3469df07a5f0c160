import { Readable } from "node:stream";
import SMTPConnection, {
  type SMTPConnectionSendInfo,
  type SMTPEnvelope,
} from "nodemailer/lib/smtp-connection";
import type { Phase, SmtpFailure } from "./replies.ts";
import type { SmtpServer } from "./settings.ts";

/** Routers drop idle connections without telling either side, and the next mail would then time out. */
const IDLE_MS = 30_000;

/** One SMTP connection, which knows how far its current mail has got. Steps reject with an SmtpFailure. */
export class SmtpSession {
  phase: Phase = "connecting";
  mails = 0;
  readonly #connection: SMTPConnection;
  readonly #login: SmtpServer["login"];
  #failStep: ((failure: SmtpFailure) => void) | undefined;
  #needsReset = false;
  #failure: SmtpFailure | undefined;

  constructor({ options, login }: SmtpServer, timeoutMs: number) {
    // nodemailer's timeouts must not fire before the caller's deadline.
    const longerMs = timeoutMs + IDLE_MS;
    this.#login = login;
    this.#connection = new SMTPConnection({
      ...options,
      connectionTimeout: longerMs,
      greetingTimeout: longerMs,
      socketTimeout: longerMs,
      socketCloseTimeout: 0,
    });
    this.#connection.on("error", (failure: SmtpFailure) => this.abort(failure));
    // nodemailer emits "end" before it reports the refusal that caused it, so wait for that report.
    this.#connection.on("end", () => queueMicrotask(() => this.abort({ code: "ECONNECTION" })));
  }

  get usable(): boolean {
    return !this.#connection.destroyed;
  }

  /** Makes the session ready for a mail: connects and logs in, or sends RSET after a refused mail. */
  async prepare(): Promise<void> {
    const connection = this.#connection;
    if (this.phase === "connecting") {
      await this.#step((done) => connection.connect(done));
      const login = this.#login;
      if (login && connection.allowsAuth) await this.#step((done) => connection.login({ ...login }, done));
    }
    this.phase = "envelope";
    if (this.#needsReset) await this.#step((done) => connection.reset(done));
    this.#needsReset = false;
  }

  async send(envelope: SMTPEnvelope, mail: Buffer): Promise<SMTPConnectionSendInfo> {
    // nodemailer reads this once the server has asked for the mail, and writes the final dot straight after.
    const source: Readable = new Readable({
      read: () => {
        this.phase = "written";
        source.push(mail);
        source.push(null);
      },
    });
    this.mails++;
    this.#needsReset = true;
    const info = await this.#step<SMTPConnectionSendInfo>((done) =>
      this.#connection.send(envelope, source, done),
    );
    this.#needsReset = false;
    return info;
  }

  /** Destroys the socket and fails this step and any later one, so an unwritten mail can never follow. */
  abort(failure: SmtpFailure): void {
    this.#failure ??= failure;
    this.#failStep?.(this.#failure);
    this.#connection.close();
  }

  /** Sends QUIT without waiting for the answer. */
  quit(): void {
    if (this.usable && this.phase !== "connecting") this.#connection.quit();
    this.#connection.close();
  }

  #step<Result>(
    start: (done: (failure?: SmtpFailure | null, result?: Result) => void) => void,
  ): Promise<Result> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#failStep = reject;
      start((failure, result) => (failure ? reject(failure) : resolve(result as Result)));
    });
  }
}
