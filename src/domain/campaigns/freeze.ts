import { type Config, campaignNamed, channelNamed } from "../../app/config/load.ts";
import type { CouponTerms } from "../coupons/terms.ts";
import { type MessageConfig, messageId, type StepConfig } from "./schema/message-schema.ts";
import { endOf, startOf } from "./schema/timing-schema.ts";
import type { Message, Snapshot, Step } from "./snapshot.ts";
import type { Timing } from "./timetable.ts";

/** A campaign as the config has it today. */
export function freeze(config: Config, campaign: string): Snapshot {
  const {
    once,
    transactional,
    coupon = null,
    reminds,
    messages,
    holdout,
    variants,
  } = campaignNamed(config, campaign);
  return {
    campaign,
    grain: once,
    timezone: config.timezone,
    transactional,
    sender: config.sender ?? null,
    publicUrl: config.publicUrl ?? null,
    coupon,
    messages: freezeMessages(config, messages),
    holdout,
    variants: variants?.map(({ name, weight, amount, percent, messages: own }) => ({
      name,
      weight,
      // Replaced as a pair, or the campaign's fixed amount would quietly cap a variant's percentage.
      coupon: coupon && (amount ?? percent) ? { ...coupon, amount, percent } : coupon,
      messages: freezeMessages(config, own ?? messages),
    })),
    reminds: reminds && {
      campaign: reminds.campaign,
      withinMs: "expiringWithin" in reminds ? reminds.expiringWithin : undefined,
      terms: campaignNamed(config, reminds.campaign).coupon as CouponTerms,
    },
    timing: timingOf(config, campaign),
  };
}

/** Undefined for a campaign that is not in the config. */
export function timingOf(config: Config, campaign: string): Timing | undefined {
  if (!Object.hasOwn(config.campaigns, campaign)) return undefined;
  const { startAt, sendBy, quietHours, transactional } = campaignNamed(config, campaign);
  return {
    startAt: startAt === undefined ? undefined : startOf(startAt, config.timezone),
    sendBy: sendBy === undefined ? undefined : endOf(sendBy, config.timezone),
    quietHours: (quietHours ?? (!transactional && config.quietHours)) || undefined,
  };
}

function freezeMessages(config: Config, messages: readonly MessageConfig[]): Message[] {
  const stepOf = ({ channel, ...content }: StepConfig): Step => {
    const { type, settings } = channelNamed(config, channel);
    return { channel, type: type.name, address: type.address, content, frozen: type.freeze(settings) };
  };
  return messages.map((message) => {
    const { id: _id, fallback = [], ...first } = message;
    return { id: messageId(message), steps: [stepOf(first), ...fallback.map(stepOf)] };
  });
}
