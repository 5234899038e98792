import sharp from 'sharp';
import { findExamples } from '../../src/examples/find.ts';
import { readMarks } from '../../src/examples/load.ts';
import { readHeader } from '../../src/library/read.ts';
import { folderWith } from '../support/archive.ts';

export const size = { width: 48, height: 32 };

/** One byte a pixel. */
export const markOf = (isMarked, { width, height } = size) =>
  Uint8Array.from({ length: width * height }, (_, at) => Number(isMarked(at % width, Math.floor(at / width))));

export const box = (left, top, right, bottom) => markOf((x, y) => x >= left && x <= right && y >= top && y <= bottom);

/** For sharp to save. The two colours have as many channels. */
export const painted = (mark, paint = [255], ground = [0], shape = size) =>
  sharp(Uint8Array.from([...mark].flatMap((isMarked) => (isMarked ? paint : ground))), {
    raw: { ...shape, channels: paint.length as 1 | 2 | 3 | 4 },
  });

export const png = (...given: Parameters<typeof painted>) =>
  painted(...given)
    .png()
    .toBuffer();

/** A grainy picture that is darker on the mark. */
export function photo(mark = markOf(() => false), shape = size) {
  const data = Uint8Array.from(
    { length: 3 * mark.length },
    (_, at) => (mark[Math.floor(at / 3)] ? 40 : 160) + ((at * at) % 41),
  );
  return sharp(data, { raw: { ...shape, channels: 3 } });
}

/** `null` stands for any picture, and an object for its JSON. */
export async function folderOf(files) {
  const contentsOf = async (given) => {
    if (given === null) return photo().png().toBuffer();
    return given.constructor === Object ? JSON.stringify(given) : given;
  };
  const entries = Object.entries(files).map(async ([name, given]) => [name, await contentsOf(await given)]);
  return folderWith(Object.fromEntries(await Promise.all(entries)));
}

/** Each example's kind, and its marks by class. */
export async function readAll(files, options = {}) {
  const { examples, warnings } = await findExamples(await folderOf(files), options);
  const [kinds, marks] = [{}, {}];
  for (const example of examples) {
    kinds[example.name] = example.kind;
    const byClass = await readMarks(example, await readHeader(example.frame.input));
    if (byClass.size > 0) marks[example.name] = Object.fromEntries(byClass);
  }
  return { kinds, marks, warnings: warnings.join('\n') };
}
