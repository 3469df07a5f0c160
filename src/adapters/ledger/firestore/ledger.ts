import { randomBytes, randomUUID } from "node:crypto";
import type { Ledger } from "../../../pipeline/ledger/ledger.ts";
import { IchidoError } from "../../../support/errors.ts";
import { firestoreAudit } from "./audit.ts";
import { firestoreBrakes } from "./brakes.ts";
import { firestoreCampaigns } from "./campaigns.ts";
import { firestoreChannels } from "./channels.ts";
import { firestoreChunks } from "./chunks.ts";
import { firestoreClaims } from "./claims.ts";
import { Connection } from "./connection.ts";
import { firestoreConsent } from "./consent.ts";
import { firestoreCoupons } from "./coupons.ts";
import { firestoreGrants } from "./grants.ts";
import { FirestoreMembers } from "./members.ts";
import { firestoreNames } from "./names.ts";
import { firestoreRecords } from "./records.ts";
import { firestoreSchedules } from "./schedules.ts";
import type { FirestoreConfig } from "./settings.ts";
import { Staging } from "./staging.ts";
import { Table } from "./table.ts";
import { Tables } from "./tables.ts";
import { firestoreUpkeep } from "./upkeep.ts";

/** Raise it with any change to the documents that an older Ichido would misread. */
export const FORMAT = 1;

/** The ledger in a Firestore database. An empty database gets a new one. */
export async function firestoreLedger(config: FirestoreConfig): Promise<Ledger> {
  const connection = new Connection(config);
  try {
    const installation = await install(connection);
    const tables = new Tables(connection, installation.secret);
    const campaigns = firestoreCampaigns(tables);
    const audiences = new Staging(connection);
    const members = new FirestoreMembers(tables);
    return {
      name: "Firestore",
      capabilities: {},
      installation,
      campaigns,
      audiences,
      grants: firestoreGrants(tables, campaigns, members),
      members,
      names: firestoreNames(connection),
      claims: firestoreClaims(tables),
      channels: firestoreChannels(tables),
      records: firestoreRecords(tables),
      schedules: firestoreSchedules(connection),
      chunks: firestoreChunks(tables),
      coupons: firestoreCoupons(tables),
      consent: firestoreConsent(tables, audiences),
      brakes: firestoreBrakes(tables),
      audit: firestoreAudit(connection),
      upkeep: firestoreUpkeep(tables),
      close: () => connection.close(),
    };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

async function install(connection: Connection): Promise<Ledger["installation"]> {
  const table = new Table<Ledger["installation"] & { format: number }>(connection.firestore, "installation");
  const { id, secret, format } = await connection.update(
    table,
    "this",
    (found) => found ?? { id: randomUUID(), secret: randomBytes(32).toString("hex"), format: FORMAT },
  );
  if (format > FORMAT) {
    throw new IchidoError(
      "config",
      `The ledger in ${connection.place} has format ${format}, and this Ichido knows only ${FORMAT}. Upgrade Ichido.`,
    );
  }
  return { id, secret };
}
