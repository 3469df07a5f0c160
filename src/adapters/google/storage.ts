import type { Readable } from "node:stream";
import { type File, Storage } from "@google-cloud/storage";
import { IchidoError } from "../../support/errors.ts";
import { isEmulator } from "./credentials.ts";
import { googleError, statusOf, withGoogleError } from "./errors.ts";
import type { GoogleSettings } from "./settings.ts";

export interface StoredObject {
  url: string;
  /** Reads the version that was listed, even if the object has been replaced since. */
  open(): Readable;
}

const PRECONDITION_FAILED = 412;

/** Cloud Storage, by gs:// URL. */
export class ObjectStore {
  readonly #storage: Storage;

  constructor({ google }: GoogleSettings) {
    const apiEndpoint = google?.endpoints.storage;
    this.#storage = new Storage({
      projectId: google?.project,
      ...(apiEndpoint && { apiEndpoint, useAuthWithCustomEndpoint: !isEmulator(apiEndpoint) }),
    });
  }

  /** In name order. `*` stands for any characters but a slash. */
  async matching(pattern: string): Promise<StoredObject[]> {
    const { bucket, path } = partsOf(pattern);
    const pieces = path.split("*");
    const listing = this.#storage.bucket(bucket).getFiles({ prefix: pieces[0] });
    const [files] = await withGoogleError(`list ${pattern}`, listing);
    const wanted = new RegExp(`^${pieces.map(escaped).join("[^/]*")}$`);
    return files
      .filter(({ name }) => wanted.test(name))
      .map(({ name, metadata }) => {
        const url = `gs://${bucket}/${name}`;
        return { url, open: () => this.#file(url, metadata.generation).createReadStream() };
      });
  }

  async read(url: string): Promise<Buffer> {
    const [content] = await withGoogleError(`read ${url}`, this.#file(url).download());
    return content;
  }

  /** Writes an object unless there is one by that name. Returns whether it did. */
  async create(url: string, content: string | Readable, contentType: string): Promise<boolean> {
    try {
      const preconditionOpts = { ifGenerationMatch: 0 };
      await this.#file(url).save(content, { contentType, resumable: false, preconditionOpts });
      return true;
    } catch (error) {
      if (statusOf(error) === PRECONDITION_FAILED) return false;
      throw googleError(`write ${url}`, error);
    }
  }

  #file(url: string, generation?: string | number): File {
    const { bucket, path } = partsOf(url);
    return this.#storage.bucket(bucket).file(path, { generation });
  }
}

function partsOf(url: string): { bucket: string; path: string } {
  const [, bucket, path] = /^gs:\/\/([^/*]+)\/(.+)$/.exec(url) ?? [];
  if (bucket && path) return { bucket, path };
  throw new IchidoError("usage", `${url}: name a bucket and files in it, such as gs://shop/members-*.csv`);
}

const escaped = (text: string): string => text.replace(/[\\^$.+?()[\]{}|]/g, "\\$&");
