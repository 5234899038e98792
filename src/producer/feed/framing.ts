// Settles what a frame is when it is taken, so that nothing written later can change it.
import { createHash } from 'node:crypto';
import type { Run } from '../../runs/record/run-file.ts';
import { attachmentKey, createFrame, type Frame, type InputFile } from '../../shared/contracts/frame.ts';
import { nameOf, pathWithin } from '../../shared/storage/address.ts';
import { fileSource, sizeAndTime, withDigest } from '../../shared/storage/sources/files.ts';
import { addressOf, asInput, keepRecent, type SeenCapture, type SeenFile, servesFolder } from './seen.ts';

interface FramingOptions {
  run: Run;
  folder: string;
  stackSize?: number;
  /** Takes a step in the store, which the frames that are taken from now on wait for. */
  storeFirst: (step: () => Promise<void>) => void;
}

const rememberedReferences = 1000;

/** Stands for one version of one file. */
export const markOf = ({ address, version, stamp }: InputFile) => `${stamp ?? version} ${address}`;

const settled = async (file: InputFile) =>
  file.version === sizeAndTime(file.version) ? file : { ...(await withDigest(file)), stamp: file.version };

export class Framing {
  readonly #options: FramingOptions;
  readonly #kept = new Map<string, Promise<InputFile>>();

  constructor(options: FramingOptions) {
    this.#options = options;
  }

  /** The frame of a capture whose files are as `inputOf` says. */
  plainFrameOf({ files, white, dark }: SeenCapture, inputOf = asInput): Frame {
    const input = this.#options.stackSize ? files[0].folder.address : addressOf(files[0]);
    const name = pathWithin(this.#options.folder, input) ?? nameOf(input);
    const references = { white: white?.map(inputOf), dark: dark?.map(inputOf) };
    return createFrame({ input, name, files: files.map(inputOf), ...references, tags: {} });
  }

  /** Rejects where a file has changed since it was seen, or cannot be read. */
  async frameOf(capture: SeenCapture): Promise<Frame> {
    const { files, white = [], dark = [] } = capture;
    const settle = async (file: SeenFile) =>
      [file, await (servesFolder(file) ? this.#keep(asInput(file)) : settled(asInput(file)))] as const;
    const inputs = new Map(await Promise.all([...files, ...white, ...dark].map(settle)));
    return this.plainFrameOf(capture, (file) => inputs.get(file) as InputFile);
  }

  /** A folder's reference may be renewed while its frames wait, so the run keeps a copy. */
  #keep(reference: InputFile): Promise<InputFile> {
    const { run, storeFirst } = this.#options;
    const mark = markOf(reference);
    const copy = async () => {
      const file = await settled(reference);
      const bytes = await fileSource.read(file);
      const sha256 = createHash('sha256').update(bytes).digest('hex');
      storeFirst(() => run.store.put(attachmentKey(run.name, { sha256 }), bytes));
      return { ...file, sha256 };
    };
    const kept = this.#kept.get(mark) ?? copy();
    void keepRecent(this.#kept, rememberedReferences, mark, kept);
    kept.catch(() => this.#kept.delete(mark));
    return kept;
  }
}
