import type { ChannelType } from "../../../domain/channels/channel.ts";
import {
  type Email,
  type EmailContent,
  type EmailSender,
  emailComposer,
  emailContent,
  freezeEmailSender,
  previewEmail,
} from "../email.ts";
import { type SmtpSettings, smtpSettings } from "./settings.ts";

export const smtp: ChannelType<SmtpSettings, EmailContent, EmailSender, Email> = {
  name: "smtp",
  address: "email",
  reads: [],
  settings: smtpSettings,
  content: emailContent,
  // Each send in flight holds a connection, and becomes unknown if the process is killed.
  defaults: { concurrency: 8 },
  needsFooter: true,
  // A repeated Message-ID obliges no server to drop the mail.
  dedupeWindowMs: () => 0,
  freeze: freezeEmailSender,
  composer: emailComposer,
  preview: previewEmail,
  async open(settings, context) {
    const { SmtpPool } = await import("./pool.ts");
    return new SmtpPool(settings, context);
  },
};
