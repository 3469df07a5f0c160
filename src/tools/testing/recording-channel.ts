import { z } from "zod";
import type { ChannelType } from "../../domain/channels/channel.ts";
import type { Outcome } from "../../domain/channels/outcome.ts";
import type { CouponView } from "../../domain/coupons/view.ts";
import type { AddressField } from "../../domain/members/member.ts";

export interface RecordedMessage {
  /** The idempotency key. */
  key: string;
  member_id: string;
  address: string;
  title: string | null;
  body: string;
  coupon: CouponView | null;
}

export interface RecordingOptions {
  /** What `type:` calls it in the config. By default "recording". */
  name?: string;
  /** The member field that it needs. By default none. */
  address?: AddressField;
  /** Makes it stand for a provider that ignores a repeated key for this long. */
  dedupeWindowMs?: number;
  /** Decides each attempt, counted from 1 for each key. By default all are accepted. */
  respond?(message: RecordedMessage, attempt: number): Outcome | Promise<Outcome>;
}

const content = z.strictObject({
  title: z.string().optional().describe("The title, as a template."),
  body: z.string().describe("The text, as a template."),
});

export interface RecordingChannel
  extends ChannelType<object, z.output<typeof content>, null, Omit<RecordedMessage, "key">> {
  /** Every attempt, in the order made. */
  readonly attempts: readonly RecordedMessage[];
  /** The attempts that were accepted. A duplicate shows here twice. */
  readonly sent: readonly RecordedMessage[];
}

/** A channel type that keeps messages in memory instead of sending them. */
export function recordingChannel(options: RecordingOptions = {}): RecordingChannel {
  const attempts: RecordedMessage[] = [];
  const sent: RecordedMessage[] = [];
  const attemptsByKey = new Map<string, number>();

  return {
    attempts,
    sent,
    name: options.name ?? "recording",
    address: options.address ?? null,
    reads: [],
    settings: z.strictObject({}),
    content,
    defaults: { concurrency: 16 },
    dedupeWindowMs: () => options.dedupeWindowMs ?? 0,
    freeze: () => null,

    composer(message, _frozen, templates) {
      const title = message.title === undefined ? undefined : templates.text(message.title);
      const body = templates.text(message.body);
      return ({ member, address, coupon, variables }) => ({
        member_id: member.member_id,
        address,
        title: title?.(variables) ?? null,
        body: body(variables),
        coupon,
      });
    },

    open: async () => ({
      async send({ key, payload }) {
        const message = { key, ...payload };
        const attempt = (attemptsByKey.get(key) ?? 0) + 1;
        attemptsByKey.set(key, attempt);
        attempts.push(message);
        const outcome = (await options.respond?.(message, attempt)) ?? { kind: "accepted" };
        if (outcome.kind === "accepted") sent.push(message);
        return outcome;
      },
      close: () => Promise.resolve(),
    }),
  };
}
