import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { CollectionReference, DocumentReference, Firestore } from "@google-cloud/firestore";
import type { Connection } from "./connection.ts";
import { hashedId } from "./ids.ts";
import { collectionName } from "./table.ts";

const PIECE_BYTES = 1_000_000;

/** JSON values that may be larger than the 1 MiB of a document: compressed, and cut into pieces. */
export class Blobs<Value> {
  readonly collection: CollectionReference;
  readonly #connection: Connection;

  constructor(connection: Connection, parent: Pick<Firestore, "collection">, name: string) {
    this.#connection = connection;
    this.collection = parent.collection(collectionName(name));
  }

  async put(key: string, value: Value): Promise<void> {
    const bytes = await promisify(gzip)(JSON.stringify(value));
    const pieces = Math.ceil(bytes.length / PIECE_BYTES);
    await this.#connection.write(({ writes }) => {
      for (let n = 0; n < pieces; n++) {
        const piece = { pieces, bytes: bytes.subarray(n * PIECE_BYTES, (n + 1) * PIECE_BYTES) };
        writes.push((commit) => commit.set(this.#piece(key, n), piece));
      }
    });
  }

  async get(key: string): Promise<Value | undefined> {
    const read: Buffer[] = [];
    for (let pieces = 1; read.length < pieces; ) {
      const piece = await this.#connection.read(() => this.#piece(key, read.length).get());
      if (!piece.exists) return undefined;
      pieces = piece.get("pieces");
      read.push(piece.get("bytes"));
    }
    return JSON.parse((await promisify(gunzip)(Buffer.concat(read))).toString());
  }

  #piece(key: string, n: number): DocumentReference {
    return this.collection.doc(hashedId(key, n));
  }
}
