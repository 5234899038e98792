// Finds the pictures and marks in a folder of examples, here or in S3.
import { defectMark } from '../grading/examples.ts';
import { withoutExtension } from '../imaging/file-names.ts';
import { isHidden } from '../imaging/naming.ts';
import { Lister } from '../producer/archive/list-frames.ts';
import type { Listing } from '../runs/record/run-file.ts';
import { UsageError } from '../shared/contracts/errors.ts';
import type { Frame } from '../shared/contracts/frame.ts';
import { childOf, nameOf, pathWithin } from '../shared/storage/address.ts';
import { filesOf } from '../shared/storage/captures.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';
import { classNamed, isFor, type Layout, readLayout, type Use } from './layout.ts';
import { attachAnnotations, type Document } from './marks/annotations.ts';
import { masksAmong } from './marks/beside.ts';
import { Marking } from './marks/marking.ts';
import { attachMasks, type MaskFile } from './marks/masks.ts';
import { withoutAffix } from './pictures.ts';
import type { ExampleFile } from './types.ts';
import { firstFew, layoutAdvice, sheetSuffix } from './words.ts';

export interface FindOptions {
  use?: Use;
  stack?: boolean;
  /** The addresses of files and folders that are no examples. */
  excluded?: Set<string>;
}

export interface FoundExamples {
  examples: ExampleFile[];
  /** They give the examples' frames, each tagged with its kind as `truth`, and those of `masksAmongThem`. */
  listings: Listing[];
  /** The addresses of the masks that lie in the pictures' own folders. */
  masksAmongThem: string[];
  warnings: string[];
}

const mostProblems = 10;
const addressOf = (folder: string, path: string) => path.split('/').reduce(childOf, folder);
const isWithin = (folder: string, path: string) => `${path}/`.startsWith(`${folder}/`);

async function framesOf(listing: Listing, excluded: Set<string>): Promise<Frame[]> {
  const batches = [];
  for await (const frames of new Lister(listing, { excluded }).frames()) batches.push(frames);
  return batches.flat();
}

/** Where a file lies among the marks, and what that says of it. */
function placeOf(path: string, { marks }: Layout): Document {
  const holder = marks.find((each) => isWithin(each.path, path));
  if (holder?.role !== 'marks') {
    return {
      path,
      key: path,
      isAmongMarks: Boolean(holder),
      className: holder?.role === 'masks' ? defectMark : undefined,
    };
  }
  const [first = '', ...rest] = path.slice(holder.path.length + 1).split('/');
  if (rest.length === 0) return { path, key: path, isAmongMarks: true };
  return { path, key: [holder.path, ...rest].join('/'), isAmongMarks: true, className: classNamed(first) };
}

/** The paths of the files that are in no frame, outside the stray folders. */
async function otherFilesIn(folder: string, { strays }: Layout, frames: Frame[], excluded: Set<string>) {
  const taken = new Set(frames.flatMap((frame) => filesOf(frame).map(({ address }) => address)));
  const isWanted = (address: string) => !isHidden(nameOf(address)) && !excluded.has(address) && !taken.has(address);
  const enter = (address: string) => isWanted(address) && !strays.includes(pathWithin(folder, address) ?? '');
  const paths = new Set<string>();
  for await (const { address, files } of (await sourceOf(folder)).walk(folder, enter)) {
    for (const file of [...files.keys()].map((name) => childOf(address, name)).filter(isWanted))
      paths.add(pathWithin(folder, file) as string);
  }
  return [...paths].filter((path) => !path.endsWith(sheetSuffix)).sort();
}

function warningsOn(layout: Layout, used: Layout['pictures'], use: Use, { notes, passedOver }: Marking): string[] {
  const pathsOf = (some: Layout['pictures']) => some.map(({ path }) => path);
  const unused = pathsOf(layout.pictures.filter((each) => !used.includes(each)));
  const faults = pathsOf(used).filter((path) => layout.faults.includes(path));
  return [
    ...layout.strays.map((path) => `The folder ${path} is passed over. ${layoutAdvice}`),
    ...(unused.length > 0 ? [`Left for ${use === 'teaching' ? 'evaluate' : 'teach'}: ${firstFew(unused)}.`] : []),
    ...(faults.length > 0 ? [`Taken as faulty: ${firstFew(faults)}.`] : []),
    ...notes,
    ...(passedOver.length > 0
      ? [`Passed over, as neither an example nor a mark of one: ${firstFew(passedOver)}.`]
      : []),
  ];
}

/** A folder that is missing or empty has no examples. Throws a `UsageError` for a mark whose picture is in doubt. */
export async function findExamples(
  folder: string,
  { use = 'teaching', stack = false, excluded = new Set() }: FindOptions = {},
): Promise<FoundExamples> {
  const layout = await readLayout(folder, excluded);
  const listingOf = (path: string) => ({ paths: [addressOf(folder, path)], stack, workingFolder: folder });
  const used = layout.pictures.filter((each) => isFor(use, layout, each));
  const listings = used.map(({ path, kind }) => ({ ...listingOf(path), tags: { truth: kind } }));

  // The pictures of the other use are found too, so that their marks are known for what they are.
  const listed: ExampleFile[] = [];
  for (const { path, kind } of layout.pictures) {
    for (const frame of await framesOf({ ...listingOf(path), tags: { truth: kind } }, excluded))
      listed.push({ name: `${path}/${frame.name}`, kind, frame, marks: [] });
  }
  const beside = await masksAmong(listed);
  const pictures = listed.filter((each) => !beside.has(each));
  const marking = new Marking(pictures);

  const [frames, masks] = [listed.map(({ frame }) => frame), [] as MaskFile[]];
  for (const [{ frame }, example] of beside) {
    if (example.kind !== 'other') masks.push({ frame, className: defectMark, example });
    else marking.problems.push(`${frame.input} is a mask of no class. Move it to marks/CLASS.`);
  }
  for (const { path } of layout.marks) {
    for (const frame of await framesOf({ ...listingOf(path), stack: false }, excluded)) {
      frames.push(frame);
      const { key, className } = placeOf(`${path}/${frame.name}`, layout);
      const stem = withoutExtension(key);
      const example =
        className && marking.pictureFor(frame.input, [stem, withoutAffix(stem) ?? stem], className === defectMark);
      if (example) masks.push({ frame, className, example });
      if (!className)
        marking.problems.push(`${frame.input} is in no class's folder. Move it to marks/CLASS, such as marks/defect.`);
    }
  }
  const others = listed.length > 0 ? await otherFilesIn(folder, layout, frames, excluded) : [];
  await attachAnnotations(
    folder,
    others.map((path) => placeOf(path, layout)),
    marking,
  );
  // A mask is the later word on a picture, as when the labelling page has mended an annotation.
  for (const { example, className } of masks)
    example.marks = example.marks.filter((mark) => mark.className !== className);
  attachMasks(masks);

  if (listed.length > 0 && marking.problems.length > 0)
    throw new UsageError(marking.problems.slice(0, mostProblems).join('\n'));
  return {
    examples: pictures.filter(({ name }) => used.some(({ path }) => isWithin(path, name))),
    listings,
    masksAmongThem: [...beside.keys()].map(({ frame }) => frame.input),
    warnings: warningsOn(layout, used, use, marking),
  };
}

/** For a command, to which no examples are a mistake. */
export async function requireExamples(folder: string, options: FindOptions): Promise<FoundExamples> {
  const found = await findExamples(folder, options);
  if (found.examples.length > 0) return found;
  const { strays, pictures } = await readLayout(folder);
  const paths = [...pictures.map(({ path }) => path), ...strays];
  throw new UsageError(
    `${folder} holds no examples${paths.length > 0 ? `, only the folders ${firstFew(paths)}` : ''}. ${layoutAdvice}`,
  );
}
