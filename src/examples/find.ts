// Finds the pictures and marks in a folder of examples, here or in S3.
import { defectMark, exampleKinds } from '../grading/examples.ts';
import type { Listing } from '../runs/record/run-file.ts';
import { UsageError } from '../shared/contracts/errors.ts';
import type { Frame } from '../shared/contracts/frame.ts';
import { childOf } from '../shared/storage/address.ts';
import { openStore } from '../shared/storage/stores/open.ts';
import { Lister } from '../producer/archive/list-frames.ts';
import { maskFor } from '../imaging/valid-pixels.ts';
import { readNamedImage } from '../pipeline/files.ts';
import { inputSet } from '../shared/storage/file-sets.ts';
import type { ExampleFile } from './types.ts';

const layout = 'Put the pictures in its subfolders sound, empty, faulty and other, and any marks in marks/CLASS.';

const withoutExtension = (name: string) => name.replace(/\.[^./]+$/, '');

/** The names that a mark may have for a picture: its path from the examples' folder or its kind's, or its file's name. */
function namesFor({ name, frame }: ExampleFile): Set<string> {
  const paths = [name, frame.name, frame.name.slice(frame.name.lastIndexOf('/') + 1)];
  return new Set(paths.flatMap((path) => [path, withoutExtension(path)]).map((path) => path.toLowerCase()));
}

/** Gives each of `marks`, whose names are CLASS/NAME, to its picture. */
function attachMarks(examples: ExampleFile[], marks: Frame[]): void {
  const byName = new Map<string, ExampleFile[]>();
  for (const example of examples) {
    for (const name of namesFor(example)) if (!byName.get(name)?.push(example)) byName.set(name, [example]);
  }
  const problems: string[] = [];
  for (const mark of marks) {
    const [folder = '', ...path] = mark.name.split('/');
    const className = folder.toLowerCase() === defectMark ? defectMark : folder;
    const name = withoutExtension(path.join('/'));
    const named = byName.get(name.toLowerCase()) ?? [];
    // Pictures are often numbered afresh in each folder, and a defect is on the faulty one.
    const faulty = className === defectMark ? named.filter(({ kind }) => kind === 'faulty') : [];
    const [picture, other] = faulty.length > 0 ? faulty : named;
    if (path.length === 0)
      problems.push(`${mark.input} is in no class's folder. Move it to marks/CLASS, such as marks/defect.`);
    else if (!picture) problems.push(`${mark.input} marks a picture named ${name}, but the examples hold none.`);
    else if (other)
      problems.push(
        `${mark.input} could mark ${picture.name} or ${other.name}. Name it by the path: marks/${folder}/${withoutExtension(picture.name)}.png.`,
      );
    else
      picture.marks.push({
        className,
        address: mark.input,
        draw: async (size) => maskFor(size, await readNamedImage(inputSet(mark.files)), mark.input),
      });
  }
  if (problems.length > 0) throw new UsageError(problems.slice(0, 10).join('\n'));
}

/** `listings` give the same frames, each tagged with its kind as `truth`. */
export async function findExamples(folder: string, { stack = false, excluded = new Set<string>() } = {}) {
  const options = { excluded };
  const examples: ExampleFile[] = [];
  const marks: Frame[] = [];
  const listings: Listing[] = [];
  const strays: string[] = [];
  for (const subfolder of (await (await openStore(folder)).folders('')).sort()) {
    const kind = exampleKinds.find((known) => known === subfolder.toLowerCase());
    const paths = [childOf(folder, subfolder)];
    if (kind) {
      const listing = { paths, stack, workingFolder: folder, tags: { truth: kind } };
      listings.push(listing);
      for await (const frames of new Lister(listing, options).frames()) {
        examples.push(...frames.map((frame) => ({ name: `${subfolder}/${frame.name}`, kind, frame, marks: [] })));
      }
    } else if (subfolder.toLowerCase() === 'marks') {
      for await (const frames of new Lister({ paths, stack: false, workingFolder: folder }, options).frames())
        marks.push(...frames);
    } else strays.push(subfolder);
  }
  if (examples.length === 0 && strays.length > 0) {
    throw new UsageError(
      `${folder} holds no examples${strays.length > 0 ? `, only the folders ${strays.slice(0, 5).join(', ')}` : ''}. ${layout}`,
    );
  }
  attachMarks(examples, marks);
  return { examples, listings, warnings: strays.map((name) => `The folder ${name} is passed over. ${layout}`) };
}
