/** Maps in order, with the next item's work under way while the caller handles this one's result. */
export async function* mapWithPrefetch<Item, Value>(
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item) => Promise<Value>,
): AsyncGenerator<Value> {
  // Keep the settled result, so that an error is thrown in order and is never an unhandled rejection.
  let earlier: Promise<[PromiseSettledResult<Value>]> | undefined;
  const unwrap = ([result]: [PromiseSettledResult<Value>]): Value => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  };
  try {
    for await (const item of items) {
      const ready = earlier;
      earlier = Promise.allSettled([work(item)]);
      if (ready) yield unwrap(await ready);
    }
    if (earlier) yield unwrap(await earlier);
  } finally {
    await earlier;
  }
}
