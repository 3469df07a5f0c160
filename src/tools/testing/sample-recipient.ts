import type { ChannelType, Recipient } from "../../domain/channels/channel.ts";
import type { AddressField } from "../../domain/members/member.ts";

const ADDRESSES: Record<AddressField, string> = {
  email: "hanako@member.example",
  phone: "+15005550006",
  push_token: "sample-push-token",
  line_user_id: "U0123456789abcdef0123456789abcdef",
};

export interface SampleOptions {
  address?: string | undefined;
  code?: string;
  /** More fields for templates to read. */
  fields?: Record<string, string>;
}

/** A made-up recipient of a marketing message, as a composer of this type would be given it. */
export function sampleRecipient(type: ChannelType, options: SampleOptions = {}): Recipient {
  const address = type.address ? (options.address ?? ADDRESSES[type.address]) : "";
  const member = {
    member_id: "00123",
    name: "Hanako",
    ...(type.address && { [type.address]: address }),
    ...options.fields,
  };
  const coupon = {
    code: options.code ?? "SAMPLE7K2M",
    amount: 500,
    currency: "JPY",
    expires_at: "2030-01-31T23:59:59+09:00",
  };
  const footer = {
    sender: { name: "Example Shop", address: "1-1 Chiyoda, Tokyo", contact: "help@shop.example" },
    unsubscribeUrl: "https://shop.example/u/sample",
  };
  return {
    member,
    address,
    coupon,
    variables: { ...member, coupon },
    footer: type.needsFooter ? footer : null,
  };
}
