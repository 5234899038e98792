// Gathers what teaching takes for objects in a sample of the examples.
import { type Example, exampleKinds } from '../grading/examples.ts';
import { encodeJpeg } from '../imaging/encode.ts';
import { contactSheet, type ObjectMap, objectsTile } from '../imaging/pictures/contact-sheet.ts';

const shownOfKind = { sound: 24, empty: 8, faulty: 16, other: 0 };

/** At most `count`, from first to last. */
const spreadOver = <Item>(items: Item[], count: number) =>
  items.filter((_, at) => Math.ceil(((at + 1) * count) / items.length) > Math.ceil((at * count) / items.length));

/** Give `onObjects` to `teachModel`. `encode` then gives a JPEG, or nothing if teaching looked for no objects. */
export function sheetOf(examples: Example[]) {
  const shown = exampleKinds.flatMap((kind) =>
    spreadOver(
      examples.filter((each) => each.kind === kind),
      shownOfKind[kind],
    ),
  );
  const maps = new Map<string, ObjectMap>();
  return {
    onObjects(this: void, name: string, { width, height, numbers }: ObjectMap) {
      if (shown.some((each) => each.name === name))
        maps.set(name, { width, height, numbers: new Uint32Array(numbers) });
    },
    async encode(this: void): Promise<Uint8Array | undefined> {
      const tiles = [];
      for (const example of shown) {
        const map = maps.get(example.name);
        if (map) tiles.push({ ...(await objectsTile((await example.load()).image, map)), caption: example.name });
      }
      return tiles.length > 0 ? encodeJpeg(await contactSheet(tiles)) : undefined;
    },
  };
}
