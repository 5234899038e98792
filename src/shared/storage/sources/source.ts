import { FrameError } from '../../contracts/errors.ts';
import type { InputFile } from '../../contracts/frame.ts';

export interface Folder {
  address: string;
  /** Its files by name, with their versions where listing them gave those too. */
  files: Map<string, string | undefined>;
  /**
   * The last name so far, where a walk gives a large folder before its listing has ended. The walk gives it again, with
   * the same `files` and more in it, so whoever takes some should delete them there.
   */
  listedUpTo?: string;
  /** It could not be listed. */
  unreadable?: boolean;
}

/** Where inputs come from. Nothing here changes them. */
export interface Source {
  kindOf(address: string): Promise<'file' | 'folder' | 'missing'>;
  /** Empty where nothing is. */
  versionOf(address: string): Promise<string>;
  /** With `start`, it may leave out the names that start otherwise. */
  readFolder(address: string, start?: string): Promise<Folder>;
  /** A folder and those beneath it, as far as `enter` allows. */
  walk(address: string, enter: (folder: string) => boolean): AsyncIterable<Folder>;
  /** The bytes of exactly this version. Throws a `FrameError`. */
  read(file: InputFile): Promise<Buffer>;
  /** For reading a few pieces of this version, each within its size. Throws a `FrameError`. */
  view(file: InputFile): Promise<{ size: number; read: (offset: number, length: number) => Promise<Buffer> }>;
}

export const superseded = (address: string) =>
  new FrameError('superseded', `${address} changed after it was listed. Its newer version is a frame of its own.`);
