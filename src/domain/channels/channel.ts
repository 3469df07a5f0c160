import type { z } from "zod";
import type { Clock } from "../../support/clock.ts";
import type { ConfigProblem } from "../../support/problems.ts";
import type { CouponView } from "../coupons/view.ts";
import type { AddressField, Member } from "../members/member.ts";
import type { Templates } from "../templates/templates.ts";
import type { CallbackContext, CallbackReader } from "./callback.ts";
import type { Outcome } from "./outcome.ts";

/** What the law asks a marketing message to carry. */
export interface Footer {
  sender: { name: string; address: string; contact: string };
  unsubscribeUrl: string;
}

/** Everything about one recipient that a message can be made from. */
export interface Recipient {
  member: Member;
  /** The value of the channel type's address field; empty if it needs none. */
  address: string;
  coupon: CouponView | null;
  /** What templates can read. */
  variables: object;
  /** Null for a transactional message, and on channel types that do not set `needsFooter`. */
  footer: Footer | null;
}

export interface Outgoing<Payload> {
  /** A UUID that is the same on every attempt at this message. */
  key: string;
  payload: Payload;
  /** Names the delivery in a provider's callbacks: letters and digits. A test message has none. */
  reference?: string | undefined;
  /** Where the provider may report on this message, for channel types that set `takesCallbacks`. */
  callbackUrl?: string | undefined;
  /**
   * When it becomes unwelcome: quiet hours begin, the deadline passes or the coupon expires. It is for a provider
   * that queues. It can differ between attempts, so a type that deduplicates does not get it.
   */
  notAfter?: number | undefined;
}

/** How a channel puts several messages into one request. */
export interface Batching<Payload = unknown> {
  /** The most messages in one request, up to 1,000. */
  most: number;
  /**
   * Which key the provider recognises in a repeat. With `message`, or if it recognises none, every message goes
   * through `sendBatch`. With `request`, payloads must be JSON, and a message that is alone goes through `send`.
   */
  keyedBy: "message" | "request";
  /** Messages share a request only if this is the same for them. Undefined keeps a message alone. */
  groupOf?(payload: Payload): string | undefined;
}

export interface OutgoingBatch<Payload> {
  /** A UUID. With `keyedBy: "request"`, it is the same on every attempt at this batch. */
  key: string;
  messages: readonly Outgoing<Payload>[];
}

/**
 * One outcome for each message, in order, or one for the whole request. After `rejected` for a whole request,
 * its messages go in smaller ones, until the bad message is alone.
 */
export type BatchOutcome = Outcome | readonly Outcome[];

export interface Preview {
  title?: string | undefined;
  text: string;
  /** The author's own markup. Show it only where scripts cannot run. */
  html?: string | undefined;
  /** How many billed parts it takes, for SMS. */
  segments?: number | undefined;
}

/** What a message's campaign has. */
export interface MessageFacts {
  hasCoupon: boolean;
  hasSender: boolean;
}

/** The path of a problem starts at the message. */
export type Compiled<Content> = { content: Content } | { problem: ConfigProblem };

/** An open connection to a provider. */
export interface Channel<Payload = unknown> {
  /** Makes exactly one attempt and resolves within the timeout. Failures are outcomes, not errors. */
  send(message: Outgoing<Payload>): Promise<Outcome>;
  /** The same for several messages in one request. Only for a type that has `batching`. */
  sendBatch?(batch: OutgoingBatch<Payload>): Promise<BatchOutcome>;
  /** Asks whether the provider is up, without sending anything. "accepted" means that it is. */
  probe?(): Promise<Outcome>;
  close(): Promise<void>;
}

export interface ChannelContext {
  /** The most requests that will be in flight at once. */
  concurrency: number;
  /** One deadline for a whole attempt, from connecting to the end of the reply. */
  timeoutMs: number;
  /** True if the channel has a `rate`, so that every request to the provider must be one that Ichido has counted. */
  paced?: boolean;
  clock: Clock;
}

/** A kind of provider: what `type:` names in the config. Load heavy clients inside `open`. */
export interface ChannelType<Settings = unknown, Content = unknown, Frozen = unknown, Payload = unknown> {
  name: string;
  /** The member field that it sends to, or null if the settings say where. */
  address: AddressField | null;
  /**
   * The member fields that its composer reads by itself, beside the id, the address and what templates read.
   * Without this list it may read any, so every field of every member is stored.
   */
  reads?: readonly string[];
  /** Its own keys under `channels.<name>`. */
  settings: z.ZodObject & z.ZodType<Settings>;
  /** Its keys in a campaign's message. The parsed value must be plain JSON: snapshots store it. */
  content: z.ZodObject & z.ZodType<Content>;
  /**
   * Work that is done once for each version of a campaign, such as turning MJML into HTML. The snapshot stores the
   * result, and the composer gets it. Undefined if the content needs none.
   */
  compile?(content: Content, facts: MessageFacts): Compiled<Content> | undefined;
  /** The same without blocking the process. Drafts use it, because they are compiled while a service runs. */
  compileAsync?(content: Content, facts: MessageFacts): Promise<Compiled<Content> | undefined>;
  /** Whether this content, and not the member's id or address, says who gets the message. */
  choosesRecipient?(content: Content): boolean;
  /** Without an address: each message is for the member whose id it carries. Otherwise all go to one shared place. */
  toMemberId?: boolean;
  /** The name of that shared place, if the settings have one that is no secret. */
  placeName?(settings: Settings): string | undefined;
  /** Used for keys that the config leaves out. `rate` is written as in the config, such as "1/s". */
  defaults: { concurrency: number; rate?: string };
  /** Whether marketing sent this way must name its sender and a way to opt out. */
  needsFooter?: boolean;
  /** Whether each message gets a `callbackUrl`. It needs `callbacks`, to read what is posted there. */
  takesCallbacks?: boolean;
  /** Undefined if these settings ask for no callbacks. Load heavy libraries inside the reader. */
  callbacks?(settings: Settings, context: CallbackContext): CallbackReader | undefined;
  /** How long the provider ignores a repeat of a key; 0 if it never does. */
  dedupeWindowMs(settings: Settings): number;
  /** That time runs from the first request with the key, even one that the provider refused. */
  dedupesFromFirstRequest?: boolean;
  /** Undefined if these settings ask for a request for each message. */
  batching?(settings: Settings): Batching<Payload> | undefined;
  /**
   * The settings that choose the provider's account, as JSON. A message in doubt is repeated only while they
   * stay the same. Only a hash is stored. Default: all of the type's own settings.
   */
  account?(settings: Settings): unknown;
  /**
   * Texts that each identify the account that members follow. An unfollow does not stop a channel that shares none of
   * them. Without this, it stops every channel to that address.
   */
  followedAccount?(settings: Settings): readonly string[];
  /** The settings that shape a payload, such as the sender. Stored in snapshots: JSON, no secrets. */
  freeze(settings: Settings): Frozen;
  /**
   * Parses a message's templates once. The function it returns is pure, so a retry has the same
   * bytes. Both throw a RenderError for a message that cannot be made.
   */
  composer(content: Content, frozen: Frozen, templates: Templates): (recipient: Recipient) => Payload;
  /** What a person would read, for a dry run. Without it, the payload is shown as it is. */
  preview?(payload: Payload): Preview;
  open(settings: Settings, context: ChannelContext): Promise<Channel<Payload>>;
}

/** Whether every message goes to the same readers, as in a Slack channel, whoever it is about. */
export const isShared = ({ address, toMemberId }: ChannelType): boolean => address === null && !toMemberId;
