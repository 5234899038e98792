/** Maps in order, with up to `ahead` calls under way at once. */
export async function* mapAhead<Item, Mapped>(
  items: Iterable<Item> | AsyncIterable<Item>,
  ahead: number,
  map: (item: Item) => Promise<Mapped>,
): AsyncGenerator<Mapped> {
  const underWay: Promise<Mapped>[] = [];
  for await (const item of items) {
    const mapped = map(item);
    // Its failure is thrown when its turn comes.
    mapped.catch(() => {});
    if (underWay.push(mapped) >= ahead) yield underWay.shift() as Promise<Mapped>;
  }
  yield* underWay;
}

export function* inBatches<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
