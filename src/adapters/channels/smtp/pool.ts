import type { Channel, ChannelContext, Outgoing } from "../../../domain/channels/channel.ts";
import type { Outcome } from "../../../domain/channels/outcome.ts";
import type { Email } from "../email.ts";
import { type MailEncoder, mailEncoder } from "./mime.ts";
import { outcomeOf, type SmtpFailure } from "./replies.ts";
import { SmtpSession } from "./session.ts";
import { type SmtpServer, type SmtpSettings, serverOf } from "./settings.ts";

const QUEUE_ID = /(?:queued as |\bid=|^250 Ok )([\w.-]{6,100})\s*$/i;

/**
 * Reuses nodemailer connections. nodemailer's own pool cannot withdraw one mail, so a mail reported
 * as timed out could still leave later. Here there is no queue: each send in flight has a connection.
 */
export class SmtpPool implements Channel<Email> {
  readonly #server: SmtpServer;
  readonly #encode: MailEncoder;
  readonly #context: ChannelContext;
  readonly #mailsPerSession: number;
  readonly #idle: SmtpSession[] = [];
  readonly #busy = new Set<SmtpSession>();
  #closed = false;

  constructor(settings: SmtpSettings, context: ChannelContext) {
    this.#server = serverOf(settings);
    this.#encode = mailEncoder(settings, context.clock);
    this.#context = context;
    this.#mailsPerSession = settings.messagesPerConnection;
  }

  async send(message: Outgoing<Email>): Promise<Outcome> {
    const { envelope, bytes } = await this.#encode(message);
    const session = this.#take();
    const outcome = await this.#attempt(session, async () => {
      await session.prepare();
      const { response } = await session.send(envelope, bytes);
      return { kind: "accepted", providerId: QUEUE_ID.exec(response)?.[1] };
    });
    // After anything but a plain yes or no, the state of the conversation is in doubt.
    const reusable = outcome.kind === "accepted" || outcome.kind === "rejected";
    if (reusable && !this.#closed && session.mails < this.#mailsPerSession) this.#idle.push(session);
    else session.quit();
    return outcome;
  }

  /** Connects and logs in afresh: an idle connection would prove neither. */
  async probe(): Promise<Outcome> {
    const session = this.#newSession();
    const outcome = await this.#attempt(session, async () => {
      await session.prepare();
      return { kind: "accepted" };
    });
    session.quit();
    return outcome;
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const session of this.#idle.splice(0)) session.quit();
    for (const session of this.#busy) session.abort({ code: "ECANCELED" });
  }

  async #attempt(session: SmtpSession, converse: () => Promise<Outcome>): Promise<Outcome> {
    const { clock, timeoutMs } = this.#context;
    const cancelDeadline = clock.after(timeoutMs, () => session.abort({ code: "ETIMEDOUT" }));
    this.#busy.add(session);
    if (this.#closed) session.abort({ code: "ECANCELED" });
    try {
      return await converse();
    } catch (failure) {
      return outcomeOf(failure as SmtpFailure, session.phase);
    } finally {
      cancelDeadline();
      this.#busy.delete(session);
    }
  }

  #take(): SmtpSession {
    let session = this.#idle.pop();
    while (session && !session.usable) session = this.#idle.pop();
    return session ?? this.#newSession();
  }

  #newSession(): SmtpSession {
    return new SmtpSession(this.#server, this.#context.timeoutMs);
  }
}
