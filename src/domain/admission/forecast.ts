import { type Grant, ownCoupon } from "../campaigns/grant.ts";
import type { Offer, Step } from "../campaigns/snapshot.ts";
import { offerFor, offersOf } from "../campaigns/variants.ts";
import type { Preview } from "../channels/channel.ts";
import type { Consent } from "../consent/opt-out.ts";
import { defaultFinder } from "../coupons/amount.ts";
import type { Coupon } from "../coupons/coupon.ts";
import type { CompiledSnapshot } from "../deliveries/compiled-snapshot.ts";
import type { Delivery, DeliveryState, Reason } from "../deliveries/delivery.ts";
import { positionOf, screen } from "../deliveries/screening.ts";
import type { Member } from "../members/member.ts";
import type { NewGrant } from "./admission.ts";

export interface SampleMessage extends Preview {
  memberId: string;
  variant: string | null;
}

export interface ChannelForecast {
  channel: string;
  messages: number;
  /** Billed parts, for SMS. */
  segments: number | null;
  longest: SampleMessage;
  samples: SampleMessage[];
}

/** The number of coupons that have the same value. */
export interface CouponTotal {
  currency: string;
  amount: number | null;
  percent: number | null;
  coupons: number;
}

export interface ExpectedCount {
  channel: string;
  state: DeliveryState;
  reason: Reason | null;
  count: number;
}

const SAMPLES = 3;
const UNSENT = {
  grantId: "",
  snapshotId: "",
  urgent: false,
  attempts: 0,
  uncertainSince: null,
  uncertainReceiver: null,
  detail: null,
  providerId: null,
};

/** Adds up what would become of new grants if every provider took every message. It applies the pipeline's own rules. */
export class Forecast {
  readonly couponTotals = new Map<string, CouponTotal>();
  readonly expectedCounts = new Map<string, ExpectedCount>();
  readonly channels = new Map<string, ChannelForecast>();
  readonly variants = new Map<string, number>();
  /** New coupons whose worth is a rule's default. */
  defaulted = 0;
  readonly #getsDefault: Map<Offer, (member: Member) => boolean>;
  readonly #compiled: CompiledSnapshot;
  readonly #sendAt: number;

  constructor(compiled: CompiledSnapshot, sendAt: number) {
    this.#compiled = compiled;
    this.#sendAt = sendAt;
    this.#getsDefault = new Map(
      offersOf(compiled.renderer.snapshot).map((offer) => [
        offer,
        defaultFinder([offer.coupon?.amount, offer.coupon?.percent]),
      ]),
    );
  }

  add(grant: NewGrant, consent: Consent | undefined, capped: boolean): void {
    const { variant } = grant;
    if (variant) this.variants.set(variant, (this.variants.get(variant) ?? 0) + 1);
    this.addCoupon(ownCoupon(grant));
    const offer = offerFor(this.#compiled.renderer.snapshot, variant);
    if (grant.coupon && this.#getsDefault.get(offer)?.(grant.member)) this.defaulted++;
    grant.deliveries.forEach((first, message) => {
      this.addDelivery(Object.assign({ message }, UNSENT, first), grant, consent, capped);
    });
  }

  addCoupon(coupon: Coupon | null): void {
    if (!coupon) return;
    const { currency, amount, percent = null } = coupon;
    entry(this.couponTotals, `${amount} ${percent}`, () => ({ currency, amount, percent, coupons: 0 }))
      .coupons++;
  }

  addDelivery(delivery: Delivery, grant: Grant, consent: Consent | undefined, capped: boolean): void {
    const { channel, state, reason } = this.#follow(delivery, grant, consent, capped);
    entry(this.expectedCounts, `${channel} ${state} ${reason}`, () => ({ channel, state, reason, count: 0 }))
      .count++;
  }

  #follow(
    delivery: Delivery,
    grant: Grant,
    consent: Consent | undefined,
    capped: boolean,
  ): Omit<ExpectedCount, "count"> {
    if (delivery.state !== "pending") return delivery;
    const claimed = { delivery, grant, consent, capped };
    const position = positionOf(this.#compiled.renderer.snapshot, claimed);
    const next = screen(claimed, position, this.#compiled, this.#sendAt);
    if (next) return this.#follow(next, grant, consent, capped);
    return this.#measure(position.step, grant);
  }

  #measure(step: Step, grant: Grant): Omit<ExpectedCount, "count"> {
    const { renderer } = this.#compiled;
    const { channel } = step;
    const rendered = renderer.render(step, grant);
    if (!rendered.ok) return { channel, state: "failed", reason: rendered.reason };

    const { payload } = rendered;
    const preview = renderer.typeOf(step).preview?.(payload) ?? {
      text: typeof payload === "string" ? payload : JSON.stringify(payload),
    };
    const variant = grant.variant ?? null;
    const sample = (): SampleMessage => ({ memberId: grant.member.member_id, variant, ...preview });
    const sum = entry(this.channels, channel, () => ({
      channel,
      messages: 0,
      segments: null,
      longest: sample(),
      samples: [],
    }));
    sum.messages++;
    if (preview.segments !== undefined) sum.segments = (sum.segments ?? 0) + preview.segments;
    const extraSegments = (preview.segments ?? 0) - (sum.longest.segments ?? 0);
    if ((extraSegments || preview.text.length - sum.longest.text.length) > 0) sum.longest = sample();
    if (sum.samples.length < SAMPLES || !sum.samples.some((each) => each.variant === variant))
      sum.samples.push(sample());
    return { channel, state: "sent", reason: null };
  }
}

function entry<Value>(map: Map<string, Value>, key: string, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}
