/** What a provider reports later about a message. */
export interface Receipt {
  /** `accepted`: it has the message. `bounced`: it will never arrive. */
  kind: "accepted" | "delivered" | "bounced";
  providerId?: string | undefined;
  detail?: string | undefined;
  /** Nothing else sent to this address will arrive either. */
  deadAddress?: boolean | undefined;
}
