import { Readable } from "node:stream";
import SMTPConnection, {
  type SMTPConnectionSendInfo,
  type SMTPEnvelope,
} from "nodemailer/lib/smtp-connection";
import type { Phase, SmtpFailure } from "./replies.ts";
import type { SmtpServer } from "./settings.ts";

/** Routers forget a silent connection, and the next mail on it would wait out its whole deadline. */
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
    // The caller's deadline comes first; these only must not cut it short.
    const later = timeoutMs + IDLE_MS;
    this.#login = login;
    this.#connection = new SMTPConnection({
      ...options,
      connectionTimeout: later,
      greetingTimeout: later,
      socketTimeout: later,
      socketCloseTimeout: 0,
    });
    this.#connection.on("error", (failure: SmtpFailure) => this.abort(failure));
    // nodemailer ends the connection before it reports a refusal that came with the end: let it speak first.
    this.#connection.on("end", () => queueMicrotask(() => this.abort({ code: "ECONNECTION" })));
  }

  get usable(): boolean {
    return !this.#connection.destroyed;
  }

  /** Makes the session ready for a mail: connects and logs in, or clears a refused mail away. */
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

  /** Says goodbye without waiting for the answer. */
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
