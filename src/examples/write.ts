// Changes a folder of examples. Every step is one rename, so a kill leaves a folder that can be taught, and any change can be undone.
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { defectMark, type ExampleKind } from '../grading/examples.ts';
import { isImageName, withoutExtension } from '../imaging/file-names.ts';
import { UsageError } from '../shared/contracts/errors.ts';
import { nameOf, pathWithin } from '../shared/storage/address.ts';
import { onDisk } from '../shared/storage/sources/disk.ts';
import type { ExampleFile, Mark } from './types.ts';

/** Where an example goes when its label is taken away, if it is the only copy of its picture. */
export const unsortedFolder = 'unsorted';

/** A picture in the folder. One in `unsorted` has no kind. */
export type Copy = Omit<ExampleFile, 'kind'> & { kind?: ExampleKind };

export interface Filing {
  id: string;
  copies: Copy[];
  /** Whether the picture is somewhere else too. */
  hasOriginal: boolean;
  /** Writes the picture to a draft as `draftCopy` does. */
  copyTo: (draft: string) => Promise<string>;
}

/** The renames that were made, in their order. */
export type Change = { from: string; to: string }[];

const scratchPrefix = '.label-';
/** Another process may be working in a younger one. */
const scratchLifeMs = 7 * 86_400_000;

export class ExamplesWriter {
  readonly folder: string;
  /** A hidden folder for drafts, and for what a change has removed. */
  readonly #scratch: string;

  private constructor(folder: string, scratch: string) {
    this.folder = folder;
    this.#scratch = scratch;
  }

  static async open(folder: string): Promise<ExamplesWriter> {
    await mkdir(folder, { recursive: true });
    for (const name of (await readdir(folder)).filter((each) => each.startsWith(scratchPrefix))) {
      const path = join(folder, name);
      if ((await stat(path)).mtimeMs < Date.now() - scratchLifeMs) await rm(path, { recursive: true });
    }
    return new ExamplesWriter(folder, await mkdtemp(join(folder, scratchPrefix)));
  }

  /** Nothing can be undone after it. */
  close(): void {
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A path that nothing has, and that no reader of the examples sees. */
  draft(): string {
    return join(this.#scratch, randomUUID());
  }

  /** Leaves one copy of the picture, of this kind. Only a faulty picture keeps its defects, and only an example any marks. */
  async file(change: Change, { id, copies, hasOriginal, copyTo }: Filing, kind?: ExampleKind): Promise<void> {
    if (copies.length === 1 && copies[0]?.kind === kind) return;
    const marks = copies.flatMap((copy) => copy.marks);
    const foreign = marks.find((mark) => !this.#isMask(mark));
    if (foreign)
      throw new UsageError(`It has marks in ${foreign.address}, which only the tool that wrote them can move.`);
    const isKept = ({ className }: Mark) => kind && (className !== defectMark || kind === 'faulty');
    for (const { address } of marks.filter((mark) => !isKept(mark))) await this.#remove(change, address);

    const own = copies.find((copy) => hasOwnName(copy, id));
    const ownPath = own && join(this.folder, ...own.name.split('/', 2));
    const folder = kind ?? (hasOriginal ? undefined : unsortedFolder);
    if (folder) {
      const from = ownPath ?? this.draft();
      const name = ownPath ? nameOf(ownPath) : await copyTo(from);
      await this.#move(change, from, join(this.folder, folder, name));
      for (const { marks: itsMarks, frame } of copies) {
        const isFolderOfFiles = extname(name) === '' && frame.files[0]?.address === frame.input;
        const stem = withoutExtension(isFolderOfFiles ? join(name, nameOf(frame.input)) : name);
        for (const { className, address } of itsMarks.filter(isKept))
          await this.#move(change, address, join(this.folder, 'marks', className, stem + extname(address)));
      }
    } else if (ownPath) await this.#remove(change, ownPath);
    for (const { frame } of copies.filter((copy) => copy !== own)) {
      for (const { address } of frame.files) await this.#remove(change, address);
    }
  }

  /** Removes the example's masks of a class. Another tool's marks stay. */
  async unmark(change: Change, { marks }: Copy, className: string): Promise<void> {
    for (const mark of marks)
      if (mark.className === className && this.#isMask(mark)) await this.#remove(change, mark.address);
  }

  /** Makes the PNG at `draft` the example's mask of a class, which takes precedence over another tool's marks. */
  async mark(change: Change, id: string, copy: Copy, className: string, draft: string): Promise<void> {
    // A name without the kind stays right when the picture gets another label.
    const name = hasOwnName(copy, id) ? withoutExtension(copy.name.slice(copy.name.indexOf('/') + 1)) : copy.name;
    await this.#move(change, draft, join(this.folder, 'marks', className, `${name}.png`));
  }

  /** Takes a change back, and gives the change that takes this back in turn. */
  async revert(change: Change): Promise<Change> {
    const reverse: Change = [];
    for (const { from, to } of change.toReversed()) await this.#move(reverse, to, from);
    return reverse;
  }

  #isMask({ address }: Mark): boolean {
    return isImageName(address) && /^marks\//i.test(pathWithin(this.folder, address) ?? '');
  }

  #remove(change: Change, path: string): Promise<void> {
    return this.#move(change, path, this.draft());
  }

  async #move(change: Change, from: string, to: string): Promise<void> {
    if (from === to) return;
    if (existsSync(onDisk(to))) await this.#remove(change, to);
    await mkdir(onDisk(dirname(to)), { recursive: true });
    await rename(onDisk(from), onDisk(to));
    change.push({ from, to });
    // Only an empty folder goes.
    if (dirname(from) !== this.#scratch) await rmdir(onDisk(dirname(from))).catch(() => {});
  }
}

/** Whether the file or folder directly in its kind's folder bears the name that `draftCopy` gives. */
const hasOwnName = ({ name }: Copy, id: string) => withoutExtension(name.split('/')[1] ?? '').endsWith(`-${id}`);
