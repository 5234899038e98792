// Tells an input that was deleted, which fails its frame, from a folder that is away, which frames wait for.
import { opendir } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FrameError, messageOf, outageCode } from '../contracts/errors.ts';
import type { Frame } from '../contracts/frame.ts';
import { isS3, parentOf } from './address.ts';
import { filesOf } from './captures.ts';
import { inspect, onDisk } from './sources/disk.ts';

export class InputsMissing extends FrameError {
  constructor(address: string) {
    const advice = 'Is its disk or share mounted, at the same path on every worker?';
    super(outageCode, `${hostname()} cannot see ${address}. ${advice}`);
  }
}

/** How long a share's cache may hide a new file, and how coarse a folder's time may be. */
const lagMs = 2000;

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

/** For a frame that could not be read: the outage that is to blame, if there is one. */
export async function outageBehind(error: unknown, frame: Frame): Promise<InputsMissing | undefined> {
  const code = codeOf(error);
  const files = filesOf(frame).filter(({ sha256 }) => !sha256);
  const wasThere = files.every(({ version }) => version !== '');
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
