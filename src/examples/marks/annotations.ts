// Reads the JSON and text files among the examples, and gives their shapes to their pictures.
import pMap from 'p-map';
import { decode } from 'whatwg-encoding';
import { beltMark, defectMark } from '../../grading/examples.ts';
import { withoutExtension } from '../../imaging/file-names.ts';
import { parseTypedJson } from '../../pipeline/typed-json.ts';
import { UsageError } from '../../shared/contracts/errors.ts';
import { childOf } from '../../shared/storage/address.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';
import { classNamed } from '../layout.ts';
import type { ExampleFile } from '../types.ts';
import type { Annotation } from './annotation.ts';
import { isCoco, readCoco } from './coco.ts';
import { isLabelMe, readLabelMe } from './labelme.ts';
import type { Marking } from './marking.ts';
import { onPicture } from './rotation.ts';
import { blank } from './shapes.ts';
import { isClassList, readClassList, readYolo, yoloForm } from './yolo.ts';

/** A file that is no picture. */
export interface Document {
  /** From the folder of examples. */
  path: string;
  /** The path that names its picture: its own, less any class's folder. */
  key: string;
  /** That of the folder `marks/CLASS` which holds it. */
  className?: string;
  /** It lies in a folder that is only for marks. */
  isAmongMarks: boolean;
}

interface Found {
  document: Document;
  annotation: Annotation;
  isOfMany?: boolean;
}

const mostBytes = 2 ** 28;
const folderOf = (path: string) => path.replace(/[^/]*$/, '');
const fileNameOf = (path: string) => path.replace(/^.*[/\\]/, '');

async function readText(address: string): Promise<string> {
  const source = await sourceOf(address);
  const file = { address, version: await source.versionOf(address) };
  if ((await source.view(file)).size > mostBytes)
    throw new UsageError(`${address} is over the limit of 256 MiB for marks.`);
  return decode(await source.read(file), 'UTF-8');
}

/** Nothing for JSON of another kind. A model is of no interest, and nothing to warn of. */
function readJson(text: string, address: string, document: Document): Found[] | undefined {
  let value: object;
  try {
    value = Object(JSON.parse(text));
  } catch {
    if (!document.isAmongMarks && !/"(shapes|annotations)"/.test(text)) return undefined;
    // This slower parser names the line and the cause.
    value = Object(parseTypedJson(address, Buffer.from(text)));
  }
  if (isCoco(value)) return readCoco(value, address).map((annotation) => ({ document, annotation, isOfMany: true }));
  if (isLabelMe(value)) return [{ document, annotation: readLabelMe(value, address) }];
  return 'format' in value && value.format === 'segline-model' ? [] : undefined;
}

async function readAll(folder: string, documents: Document[], { passedOver }: Marking): Promise<Found[]> {
  const lists: { folder: string; names: Record<number, string> }[] = [];
  for (const { path } of documents.filter((document) => isClassList(document.path))) {
    const names = await readClassList(await readText(childOf(folder, path)), path);
    if (names) lists.push({ folder: folderOf(path), names });
    else passedOver.push(path);
  }
  lists.sort((a, b) => b.folder.length - a.folder.length);

  async function read(document: Document): Promise<Found[] | undefined> {
    const { path, isAmongMarks } = document;
    const address = childOf(folder, path);
    if (isClassList(path)) return [];
    if (/\.json$/i.test(path)) return readJson(await readText(address), address, document);
    if (!/\.txt$/i.test(path)) return undefined;
    const nearest = lists.find((list) => path.startsWith(list.folder)) ?? (lists.length === 1 ? lists[0] : undefined);
    const text = await readText(address);
    const annotation = readYolo(text, address, nearest?.names);
    if (!annotation && isAmongMarks && /^\s*\d/.test(text)) throw new UsageError(`${address}, line 1: ${yoloForm}.`);
    return annotation && [{ document, annotation }];
  }
  const found = await pMap(documents, read, { concurrency: 16 }).catch((error: unknown) => {
    throw error instanceof SyntaxError ? new UsageError(error.message) : error;
  });
  passedOver.push(...documents.filter((_, at) => !found[at]).map(({ path }) => path));
  return found.flatMap((some) => some ?? []).filter(({ annotation }) => annotation.shapes.length > 0);
}

/** A file for one picture bears its name. The path inside is from the machine that wrote it, so it comes second. */
function pathsFor({ document: { key }, annotation: { picture }, isOfMany }: Found): string[] {
  const inside = picture ? [folderOf(key) + picture, folderOf(key) + fileNameOf(picture)] : [];
  return isOfMany && picture ? [inside[0] as string, picture, inside[1] as string] : [withoutExtension(key), ...inside];
}

/** Labels are typed by hand, so `Fat` and `fat ` are one. The spelling with the fewest capitals stands for all. */
function unifyLabels(found: Found[]): void {
  const shapes = found.flatMap(({ annotation }) => annotation.shapes).filter(({ label }) => typeof label === 'string');
  const spellings = [...new Set(shapes.map(({ label }) => String(label).normalize('NFKC').trim()))].sort();
  const chosen = new Map(spellings.map((spelling) => [spelling.toLowerCase(), spelling]));
  for (const shape of shapes)
    shape.label = chosen.get(String(shape.label).normalize('NFKC').trim().toLowerCase()) || 'unnamed';
}

/** The class of each label. One that is only on faulty pictures names a kind of defect, such as `scratch`. */
function classesOf(placed: (Found & { example: ExampleFile })[], { notes, problems }: Marking) {
  const elsewhere = new Map<string | number, string | undefined>();
  for (const { document, annotation, example } of placed) {
    for (const { label } of document.className ? [] : annotation.shapes)
      elsewhere.set(label, elsewhere.get(label) ?? (example.kind === 'faulty' ? undefined : document.path));
  }
  const classes = new Map<string | number, string>();
  for (const [label, path] of elsewhere) {
    const named = classNamed(String(label));
    if (!path && named !== defectMark && named !== beltMark) {
      notes.push(
        `The label "${label}" is only on faulty pictures, so it marks defects. For a class, put its files in marks/CLASS.`,
      );
      classes.set(label, defectMark);
    } else if (typeof label === 'number') {
      problems.push(
        `${path} has the class ${label}, but nothing names it. Add a classes.txt or data.yaml to the examples.`,
      );
    } else classes.set(label, named);
  }
  return classes;
}

export async function attachAnnotations(folder: string, documents: Document[], marking: Marking): Promise<void> {
  const placed = (await readAll(folder, documents, marking)).flatMap((found) => {
    const { document, annotation, isOfMany } = found;
    const [address, paths] = [childOf(folder, document.path), pathsFor(found)];
    const isDefect = document.className
      ? document.className === defectMark
      : annotation.shapes.some(({ label }) => classNamed(String(label)) === defectMark);
    // One file may describe the pictures of several folders of examples.
    if (isOfMany && !marking.knowsAny(paths)) {
      marking.passedOver.push(`${annotation.picture} in ${document.path}`);
      return [];
    }
    const example = marking.pictureFor(address, paths, isDefect);
    return example ? [{ ...found, example }] : [];
  });

  unifyLabels(placed);
  const classes = classesOf(placed, marking);
  for (const { document, annotation, example } of placed) {
    const address = childOf(folder, document.path);
    const ownClasses = annotation.shapes.map(({ label }) => classNamed(String(label)));
    const namesItsFolder = ownClasses.some((name) => name === document.className);
    // A class's folder decides for a file, unless the file tells that class from others itself.
    const classAt = (at: number) =>
      namesItsFolder ? ownClasses[at] : (document.className ?? classes.get(annotation.shapes[at]?.label ?? ''));
    for (const className of new Set(annotation.shapes.flatMap((_, at) => classAt(at) ?? []))) {
      example.marks.push({
        className,
        address,
        async draw(picture) {
          const size = annotation.size ?? picture;
          const paint = async () => {
            const drawing = blank(size);
            for (const [at, shape] of annotation.shapes.entries())
              if (classAt(at) === className) await shape.draw(drawing);
            return drawing;
          };
          return onPicture({ address, size, paint, isUpright: true }, example);
        },
      });
    }
  }
}
