import type { ChannelType } from "../../domain/channels/channel.ts";
import { fcmType } from "./fcm/fcm.ts";
import { lineType } from "./line/line.ts";
import { resendType } from "./resend/resend.ts";
import { slackType } from "./slack/slack.ts";
import { smtp } from "./smtp/smtp.ts";
import { twilioType } from "./twilio/twilio.ts";
import { webhookType } from "./webhook/webhook.ts";

/** What `type:` may name in any config. Importing these loads no provider's client. */
export const builtInChannelTypes: readonly ChannelType[] = [
  webhookType(),
  smtp,
  resendType(),
  twilioType(),
  fcmType(),
  lineType(),
  slackType(),
];
