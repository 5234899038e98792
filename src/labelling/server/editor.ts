// Makes the page's changes in the folder of examples, one at a time, and reads the folder again after each.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { findExamples } from '../../examples/find.ts';
import { type Change, type Copy, type ExamplesWriter, type Filing, unsortedFolder } from '../../examples/write.ts';
import { defectMark, type ExampleKind } from '../../grading/examples.ts';
import { Lister } from '../../producer/archive/list-frames.ts';
import { messageOf, UsageError } from '../../shared/contracts/errors.ts';
import { counted } from '../../shared/service/words.ts';
import type { MarkChange, Marks } from '../api.ts';
import { type Catalogue, type Entry, kindOf } from './catalogue.ts';

interface Step {
  title: string;
  change: Change;
  gesture?: string;
}

export interface FolderOptions {
  stack: boolean;
  /** The files of a mask or a reference, which are no examples. */
  excluded: Set<string>;
}

export async function listCopies(folder: string, { stack, excluded }: FolderOptions) {
  const unsorted = join(folder, unsortedFolder);
  const { examples, warnings } = await findExamples(folder, { stack, excluded });
  const copies: Copy[] = [...examples];
  const lister = new Lister({ paths: [unsorted], stack, workingFolder: folder }, { excluded });
  for await (const frames of existsSync(unsorted) ? lister.frames() : []) {
    copies.push(...frames.map((frame) => ({ name: `${unsortedFolder}/${frame.name}`, frame, marks: [] })));
  }
  return { copies, warnings };
}

export class Editor {
  /** Rises with each change. */
  revision = 0;
  warnings: string[] = [];
  readonly #catalogue: Catalogue;
  readonly #writer: ExamplesWriter;
  readonly #options: FolderOptions;
  readonly #inOrder = pLimit(1);
  readonly #done: Step[] = [];
  #undone: Step[] = [];

  constructor(catalogue: Catalogue, writer: ExamplesWriter, options: FolderOptions) {
    this.#catalogue = catalogue;
    this.#writer = writer;
    this.#options = options;
  }

  get titles() {
    return { undo: this.#done.at(-1)?.title, redo: this.#undone.at(-1)?.title };
  }

  /** Reads the folder once the changes that were asked for are made. */
  refresh(): Promise<void> {
    return this.#inOrder(() => this.#read());
  }

  label(entries: Entry[], kind?: ExampleKind): Promise<void> {
    const title = `${kind ? 'labelling' : 'unlabelling'} ${counted(entries.length, 'picture')}${kind ? ` ${kind}` : ''}`;
    return this.#change({ title }, async (change) => {
      for (const entry of entries) await this.#file(change, entry, kind);
    });
  }

  /** A picture with a defect is faulty, and one with no label is there for its marks. */
  mark(entry: Entry, { className, runs, gesture }: MarkChange): Promise<void> {
    const { workers } = this.#catalogue;
    return this.#change({ title: `marking ${className} on ${entry.name}`, gesture }, async (change) => {
      const [draft, isBlank] = [this.#writer.draft(), runs.length < 2];
      await this.#catalogue.withOrder(entry, (order) =>
        workers.run('draftMark', { ...order, runs, draft }, { urgent: true }),
      );
      const kind = isBlank ? kindOf(entry) : className === defectMark ? 'faulty' : (kindOf(entry) ?? 'other');
      if (kind !== kindOf(entry)) {
        await this.#file(change, entry, kind);
        await this.#read();
      }
      const copy = entry.copies.find((each) => each.kind);
      if (!copy) return;
      await this.#writer.unmark(change, copy, className);
      if (isBlank) await this.#read();
      // A blank mask is needed only to hide another tool's marks.
      if (!isBlank || entry.copies.some(({ marks }) => marks.some((mark) => mark.className === className)))
        await this.#writer.mark(change, entry.id, copy, className, draft);
    });
  }

  marksOf(entry: Entry): Promise<Marks> {
    const { workers, setup } = this.#catalogue;
    const [folder, { stack }] = [this.#writer.folder, this.#options];
    return this.#inOrder(() => {
      const frame = entry.copies.find(({ marks }) => marks.length > 0)?.frame;
      return frame ? workers.run('marks', { ...setup, frame, folder, stack }, { urgent: true }) : {};
    });
  }

  /** Takes back the latest change, or the latest undoing. */
  revert(which: 'undo' | 'redo'): Promise<void> {
    return this.#inOrder(async () => {
      const [from, to] = which === 'undo' ? [this.#done, this.#undone] : [this.#undone, this.#done];
      const step = from.pop();
      if (!step) return;
      this.revision++;
      try {
        to.push({ title: step.title, change: await this.#writer.revert(step.change) });
      } finally {
        await this.#read();
      }
    });
  }

  async #file(change: Change, entry: Entry, kind?: ExampleKind): Promise<void> {
    const { id, copies, original } = entry;
    const copyTo: Filing['copyTo'] = (draft) =>
      this.#catalogue.withOrder(entry, (order) =>
        this.#catalogue.workers.run('copy', { ...order, draft, id }, { urgent: true }),
      );
    await this.#writer.file(change, { id, copies, hasOriginal: Boolean(original), copyTo }, kind).catch((error) => {
      throw new UsageError(`${entry.name} cannot be filed. ${messageOf(error)}`);
    });
  }

  /** A change that fails is taken back whole. */
  #change(step: Omit<Step, 'change'>, make: (change: Change) => Promise<void>): Promise<void> {
    return this.#inOrder(async () => {
      const change: Change = [];
      try {
        await make(change);
        await this.#read();
      } catch (error) {
        await this.#writer.revert(change);
        await this.#read();
        throw error;
      }
      if (change.length === 0) return;
      const latest = this.#done.at(-1);
      if (step.gesture && latest?.gesture === step.gesture) latest.change.push(...change);
      else this.#done.push({ ...step, change });
      this.#undone = [];
      this.revision++;
    });
  }

  async #read(): Promise<void> {
    const { copies, warnings } = await listCopies(this.#writer.folder, this.#options);
    this.warnings = warnings;
    await this.#catalogue.setCopies(copies);
  }
}
