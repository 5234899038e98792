// Tells one input that is deleted or denied, which fails its frame, from all being so, which frames wait for.
import { opendir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isHidden, isImageName } from '../../imaging/naming.ts';
import { codeOf, FrameError, messageOf, outageCode } from '../contracts/errors.ts';
import { type Frame, type InputFile, isFrameFolder } from '../contracts/frame.ts';
import { childOf, isS3, nameOf, parentOf } from './address.ts';
import { filesOf } from './captures.ts';
import { inspect, onDisk } from './sources/disk.ts';
import { sourceOf } from './sources/open.ts';
import type { Source } from './sources/source.ts';

export class InputsMissing extends FrameError {
  constructor(address: string, advice = 'Is its disk or share mounted, at the same path on every worker?') {
    super(outageCode, `${hostname()} cannot see ${address}. ${advice}`);
  }
}

/** How long a share's cache may hide a new file, and how coarse a folder's time may be. */
const lagMs = 2000;
/** So many other inputs that are denied stand for all. */
const mostDenials = 12;

/** The folder that a frame was found in. */
export const rootOf = ({ input, name }: Frame) => name.split('/').reduce(parentOf, input);

/** A folder that cannot be listed counts too. */
export async function showsNothing(folder: string): Promise<boolean> {
  const entries = await opendir(onDisk(folder), { bufferSize: 1 }).catch(() => undefined);
  const first = await entries?.read().catch(() => undefined);
  await entries?.close();
  return !first;
}

/** Deleting a frame's file changes its folder. A bare mount point is empty too, but is unchanged or is newer. */
async function isRootAway(frame: Frame): Promise<boolean> {
  const [root, foundAt] = [rootOf(frame), Date.parse(frame.receivedAt)];
  const stats = await inspect(root);
  return !stats || ((stats.mtimeMs < foundAt - lagMs || stats.birthtimeMs > foundAt) && showsNothing(root));
}

const isDenial = (error: unknown) =>
  codeOf(error) === 'unreadable' && /cannot be read: (access is denied|EACCES|EPERM)/.test(messageOf(error));

/** Gives the error that a read of the file's first byte ends in, if any. */
async function tryToRead(source: Source, address: string, version?: string): Promise<unknown> {
  const read = async () =>
    (await source.view({ address, version: version ?? (await source.versionOf(address)) })).read(0, 1);
  return read().then(
    () => undefined,
    (error: unknown) => error,
  );
}

/** Whether a few other inputs, from the start, middle and end of a few folders, are all denied. One at least must be. */
async function areOthersDenied(source: Source, root: string, own: InputFile[]): Promise<boolean> {
  let denied = 0;
  const isOfInputs = (folder: string) => !isHidden(nameOf(folder)) && !isFrameFolder(folder);
  for await (const { address: folder, files, unreadable } of source.walk(root, isOfInputs)) {
    if (unreadable && folder === root) return true;
    const isOther = (name: string) =>
      isImageName(name) && own.every(({ address }) => address !== childOf(folder, name));
    const names = [...files.keys()].filter(isOther);
    for (const name of new Set([0, names.length >> 1, -1].flatMap((at) => names.at(at) ?? []))) {
      const error = await tryToRead(source, childOf(folder, name), files.get(name));
      if (!error) return false;
      if (isDenial(error) && ++denied === mostDenials) return true;
    }
  }
  return denied > 0;
}

async function denialOfAll(files: InputFile[], root: string): Promise<InputsMissing | undefined> {
  const source = await sourceOf(root);
  const outage = new InputsMissing(
    root,
    'Access to its inputs is denied. Check the permissions, or the keys and their policy.',
  );
  if (await areOthersDenied(source, root, files).catch(() => true)) return outage;
  // The denial may have ended just now.
  const errors = await Promise.all(files.map(({ address, version }) => tryToRead(source, address, version)));
  return errors.some(isDenial) ? undefined : outage;
}

/** For a frame that could not be read: the outage that is to blame, if there is one. */
export async function outageBehind(error: unknown, frame: Frame): Promise<InputsMissing | undefined> {
  const code = codeOf(error);
  const files = filesOf(frame).filter(({ sha256 }) => !sha256);
  const wasThere = files.every(({ version }) => version !== '');
  if (wasThere && isDenial(error)) return denialOfAll(files, rootOf(frame));
  if (isS3(frame.input) || !wasThere || (code !== 'gone' && code !== 'unreadable')) return undefined;
  const ageMs = Date.now() - Date.parse(frame.receivedAt);
  if (ageMs < lagMs && !(await inspect(frame.input))) await sleep(Math.min(lagMs - ageMs, lagMs));
  for (const { address } of files) {
    const isMissing = !(await inspect(address));
    if (isMissing && (await isRootAway(frame))) return new InputsMissing(address);
    // A file that was missing and is there again was only away.
    const wasMissing = isMissing || (code === 'gone' && messageOf(error).startsWith(`${address} was deleted`));
    if (wasMissing && (await inspect(address))) return new InputsMissing(address);
  }
  return undefined;
}
