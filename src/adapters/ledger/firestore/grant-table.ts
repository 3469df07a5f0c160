import type { Grant } from "../../../domain/campaigns/grant.ts";
import type { CouponRecord } from "../../../domain/coupons/checkout.ts";
import type { Delivery, DeliveryState } from "../../../domain/deliveries/delivery.ts";
import { addressesOf } from "../../../domain/members/member.ts";
import type { GrantRecord } from "../../../domain/mending/record.ts";
import type { Entry } from "../../../pipeline/ledger/record-store.ts";
import type { Connection } from "./connection.ts";
import { cohortKey, hashedId, shardOf } from "./ids.ts";
import { type Doc, Table } from "./table.ts";
import type { Transaction } from "./transaction.ts";

export interface StoredDelivery extends Omit<Delivery, "grantId" | "message" | "urgent"> {
  updatedAt: number;
  /** The claim that may settle it. */
  token: string | null;
  /** The queue entry that lists it, while it is pending. */
  entryId: string | null;
}

/** A grant, its coupon and its deliveries are one document, so that a claim reads one and writes one. */
export interface StoredGrant extends Grant {
  campaign: string;
  cohort: string;
  snapshotId: string;
  runId: string | null;
  urgent: boolean;
  admittedAt: number;
  order: number;
  checkout: Pick<CouponRecord, "orderId" | "discount" | "events">;
  deliveries: StoredDelivery[];
}

export type GrantDoc = Doc<StoredGrant>;

/** Nearly every delivery ends as `sent`, so an index of those would be as long as the cohort's own. */
export const isIndexed = (state: DeliveryState): boolean => state !== "sent";

const addressKey = (secret: string, address: string): string => hashedId(secret, address.toLowerCase());

export class GrantTable extends Table<StoredGrant> {
  readonly #connection: Connection;
  readonly #secret: string;

  constructor(connection: Connection, secret: string) {
    super(connection.firestore, "grants", {
      apart: ["member", "deliveries"],
      indexed: ({ campaign, cohort, member, order, deliveries }, id) => ({
        shard: shardOf(id),
        cohort: cohortKey(campaign, cohort),
        order,
        states: [...new Set(deliveries.map(({ state }) => state).filter(isIndexed))],
        memberKey: hashedId(member.member_id),
        addressKeys: addressesOf(member).map((address) => addressKey(secret, address)),
        campaignKey: hashedId(campaign),
      }),
    });
    this.#connection = connection;
    this.#secret = secret;
  }

  /**
   * This id guarantees "once". It appears in links, so the hash includes a secret and does not reveal the
   * member.
   */
  idOf(campaign: string, period: string, memberId: string): string {
    return hashedId(this.#secret, campaign, period, memberId);
  }

  addressKey(address: string): string {
    return addressKey(this.#secret, address);
  }

  /** Reads the grants that a transaction may change. */
  async lock(transaction: Transaction, ids: readonly string[]): Promise<GrantDoc[]> {
    await transaction.lock(ids);
    return this.#connection.getSome(this, ids);
  }

  /** For each grant, its deliveries, or undefined if it does not exist. Nothing else is fetched. */
  async deliveries(ids: readonly string[]): Promise<(StoredDelivery[] | undefined)[]> {
    if (ids.length === 0) return [];
    const documents = ids.map((id) => this.collection.doc(id));
    const found = await this.#connection.read(() =>
      this.#connection.firestore.getAll(...documents, { fieldMask: ["deliveries"] }),
    );
    return found.map((snapshot) => (snapshot.exists ? JSON.parse(snapshot.get("deliveries")) : undefined));
  }

  /** In order of admission. */
  async ofMembers(memberIds: readonly string[], campaign?: string): Promise<GrantDoc[]> {
    const found = await this.#connection.findAny(this, "memberKey", memberIds, (all) =>
      campaign === undefined ? all : all.where("campaignKey", "==", hashedId(campaign)),
    );
    return found.sort((a, b) => a.value.order - b.value.order);
  }

  /** Gives each reminder the current state of the coupon that it refers to. */
  async withLiveCoupons(docs: GrantDoc[]): Promise<GrantDoc[]> {
    const ownerIds = docs.flatMap(({ value }) => value.coupon?.ofGrant ?? []);
    const owners = byId(await this.#connection.getSome(this, ownerIds));
    for (const { value } of docs) {
      const owner = owners.get(value.coupon?.ofGrant ?? "");
      if (owner?.value.coupon) value.coupon = { ...owner.value.coupon, ofGrant: owner.id };
    }
    return docs;
  }
}

export const byId = (docs: readonly GrantDoc[]): Map<string, GrantDoc> =>
  new Map(docs.map((doc) => [doc.id, doc]));

export function grantOf({ period, member, coupon, variant, erased }: StoredGrant): Grant {
  return { period, member, coupon, variant, erased };
}

export function deliveryOf({ id, value }: GrantDoc, message: number): Delivery {
  const {
    updatedAt: _updatedAt,
    token: _token,
    entryId: _entryId,
    // Version 0.1.0 did not store this.
    uncertainReceiver = null,
    ...delivery
  } = value.deliveries[message] as StoredDelivery;
  return { grantId: id, message, urgent: value.urgent, uncertainReceiver, ...delivery };
}

export function entriesOf(doc: GrantDoc): Entry[] {
  const { value } = doc;
  const grant = { ...grantOf(value), admittedAt: value.admittedAt };
  return value.deliveries.map((stored, message) => ({
    campaign: value.campaign,
    cohort: value.cohort,
    grant,
    delivery: deliveryOf(doc, message),
    updatedAt: stored.updatedAt,
  }));
}

export function recordOf(doc: GrantDoc): GrantRecord {
  const { value } = doc;
  return {
    grant: grantOf(value),
    snapshotId: value.snapshotId,
    deliveries: value.deliveries.map(({ updatedAt }, message) => ({
      ...deliveryOf(doc, message),
      updatedAt,
    })),
  };
}
