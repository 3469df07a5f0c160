import type { ObjectStore } from "../../adapters/google/storage.ts";
import { Publisher } from "../../adapters/pubsub/publisher.ts";
import type { Context } from "../context.ts";

/** A context, with the Google clients that its work shares. */
export interface GoogleContext extends Context {
  publisher: Publisher;
  /** Loaded on first use: a worker that only takes events never needs it. */
  store(): Promise<ObjectStore>;
}

/** Close its `publisher` when done. */
export function openGoogleContext(context: Context): GoogleContext {
  let store: Promise<ObjectStore> | undefined;
  return {
    ...context,
    publisher: new Publisher(),
    store() {
      store ??= import("../../adapters/google/storage.ts").then(
        ({ ObjectStore }) => new ObjectStore(context.config),
      );
      return store;
    },
  };
}

export async function withGoogleContext<Value>(
  context: Context,
  work: (googleContext: GoogleContext) => Promise<Value>,
): Promise<Value> {
  const googleContext = openGoogleContext(context);
  try {
    return await work(googleContext);
  } finally {
    await googleContext.publisher.close();
  }
}
