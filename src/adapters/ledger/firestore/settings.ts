import { z } from "zod";

const PROJECT_HINT = "write a project id, such as shop-prod";
const DATABASE_HINT = "write a database id, such as ichido, or (default)";

const firestore = z.strictObject({
  project: z.string(PROJECT_HINT).regex(/^[\w.:-]+$/, PROJECT_HINT),
  database: z
    .string(DATABASE_HINT)
    .regex(/^(?:\(default\)|[a-z][a-z0-9-]{2,61}[a-z0-9])$/, DATABASE_HINT)
    .default("(default)")
    .describe("A database in Native mode, with the indexes that Ichido declares."),
});

export const firestoreKeys = {
  firestore: firestore.optional().describe("Keeps the ledger in Firestore. Leave `database` out."),
};

export type FirestoreConfig = z.output<typeof firestore>;
