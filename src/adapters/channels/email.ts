import { z } from "zod";
import type { Footer, Preview, Recipient } from "../../domain/channels/channel.ts";
import { escapeHtml } from "../../domain/templates/output.ts";
import { RenderError } from "../../domain/templates/render-error.ts";
import type { Templates } from "../../domain/templates/templates.ts";
import { template } from "./content.ts";

// What every provider of email shares: the keys of a message, and how they become a mail.

export interface Email extends EmailSender {
  /** A bare address, quoted where SMTP needs it. */
  to: string;
  subject: string;
  text: string;
  html?: string;
  headers: Record<string, string>;
}

const ADDRESS = /^([^\s\p{Cc}<>]+)@([\p{L}\p{M}\p{N}._-]+)$/u;
const NAMED_ADDRESS = /^([^<>\p{Cc}]*)<([^<>]+)>$/u;
const DOT_ATOM = /^[^."(),:;@[\\\]]+(?:\.[^."(),:;@[\\\]]+)*$/;
const QUOTED = /^"((?:[^"\\]|\\.)*)"$/;
const KANA = /[\p{Script=Hiragana}\p{Script=Katakana}]/u;
const MAILBOX_HINT = "write one address, as news@shop.example or Example Shop <news@shop.example>";

const mailbox = z
  .string(MAILBOX_HINT)
  .refine((text) => parseMailbox(text).address.match(ADDRESS)?.[1]?.match(DOT_ATOM), MAILBOX_HINT);

/** To be spread into a provider's settings. */
export const emailSenderSettings = {
  from: mailbox.describe("The sender, such as Example Shop <news@shop.example>."),
  replyTo: mailbox.optional().describe("Where replies go, if not to the sender."),
};

export interface EmailSender {
  from: string;
  replyTo?: string | undefined;
}

export const emailContent = z.strictObject({
  subject: template("The subject line, a template. A line break in it becomes a space."),
  body: template("The plain text of the mail, a template."),
  html: template("An HTML version, a template. Values are escaped in it.").optional(),
  unsubscribeLabel: z
    .string()
    .min(1)
    .optional()
    .describe(
      'Words for the link in the footer. By default 配信停止 in a Japanese mail, else "Unsubscribe".',
    ),
});

export type EmailContent = z.infer<typeof emailContent>;

/** Picks the settings that go into a snapshot, without the secrets. */
export function freezeEmailSender({ from, replyTo }: EmailSender): EmailSender {
  return replyTo === undefined ? { from } : { from, replyTo };
}

export function emailComposer(
  content: EmailContent,
  sender: EmailSender,
  templates: Templates,
): (recipient: Recipient) => Email {
  const subject = templates.text(content.subject, "header");
  const body = templates.text(content.body);
  const html = content.html === undefined ? undefined : templates.text(content.html, "html");
  const label =
    content.unsubscribeLabel ?? (KANA.test(content.subject + content.body) ? "配信停止" : "Unsubscribe");

  return ({ address, variables, footer }) => {
    const email: Email = {
      ...sender,
      to: quoteAddress(address),
      subject: subject(variables),
      text: footer ? withTextFooter(body(variables), footer, label) : body(variables),
      headers: footer ? unsubscribeHeaders(footer) : {},
    };
    if (html) email.html = footer ? withHtmlFooter(html(variables), footer, label) : html(variables);
    return email;
  };
}

export const previewEmail = ({ subject, text }: Email): Preview => ({ title: subject, text });

/** Splits `Example Shop <news@shop.example>`. The name is empty for a bare address. */
export function parseMailbox(text: string): { name: string; address: string } {
  const [, written = "", address = text] = NAMED_ADDRESS.exec(text.trim()) ?? [];
  const name = written.trim();
  return { name: QUOTED.exec(name)?.[1]?.replace(/\\(.)/g, "$1") ?? name, address: address.trim() };
}

/** Japanese carriers once issued `a..b@` and `a.@`. Such a local part is legal only in quotes. */
function quoteAddress(address: string): string {
  const [, local, domain] = ADDRESS.exec(address) ?? [];
  if (local === undefined) throw new RenderError("email is not an address of the form name@domain");
  if (DOT_ATOM.test(local) || QUOTED.test(local)) return address;
  return `"${local.replace(/["\\]/g, "\\$&")}"@${domain}`;
}

/** One-click unsubscribe, RFC 8058. */
function unsubscribeHeaders({ unsubscribeUrl }: Footer): Record<string, string> {
  return {
    "List-Unsubscribe": `<${unsubscribeUrl.replace(/[^!-;=?-~]+/g, encodeURI)}>`,
    "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
  };
}

/** No "-- " line comes first: mail programs fold or dim what follows one, and this must be seen. */
function withTextFooter(text: string, { sender, unsubscribeUrl }: Footer, label: string): string {
  return `${text.trimEnd()}\n\n${sender.name}\n${sender.address}\n${sender.contact}\n${label}: ${unsubscribeUrl}\n`;
}

function withHtmlFooter(html: string, { sender, unsubscribeUrl }: Footer, label: string): string {
  const lines = [sender.name, sender.address, sender.contact].map(escapeHtml).join("<br>");
  const link = `<a href="${escapeHtml(unsubscribeUrl)}">${escapeHtml(label)}</a>`;
  const footer = `<p style="margin-top:2em;font-size:12px">${lines}<br>${link}</p>`;
  // The last one, since a whole document may have another inside a conditional comment.
  const end = [...html.matchAll(/<\/body\s*>/gi)].at(-1)?.index ?? html.length;
  return html.slice(0, end) + footer + html.slice(end);
}
