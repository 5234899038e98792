// Tells a store whose disk or share is not mounted from one that is new. Both look empty, so this machine keeps a note.
import { mkdir, readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { FrameError, outageCode } from '../../contracts/errors.ts';
import { hashOf } from '../../contracts/frame.ts';
import { isS3 } from '../address.ts';
import { showsNothing } from '../inputs-away.ts';
import type { Store } from './store.ts';

const noteVersion = 1;

/** systemd sets the first for a unit with `StateDirectory`, whose user may have no home. */
function notePathOf({ address }: Store): string {
  const { STATE_DIRECTORY, XDG_STATE_HOME } = process.env;
  const state = STATE_DIRECTORY?.split(':')[0] || join(XDG_STATE_HOME || join(homedir(), '.local/state'), 'segline');
  return join(state, `store-${hashOf(address, 16)}.json`);
}

const nearestExisting = (folder: string): Promise<string> =>
  realpath(folder).catch(() => (dirname(folder) === folder ? folder : nearestExisting(dirname(folder))));

async function mountPointOf(folder: string): Promise<string> {
  const [own, parent] = await Promise.all([stat(folder), stat(dirname(folder))]);
  return own.dev !== parent.dev || dirname(folder) === folder ? folder : mountPointOf(dirname(folder));
}

/** Call it once the store holds a run. */
export async function rememberStore(store: Store): Promise<void> {
  if (isS3(store.address)) return;
  const note = {
    version: noteVersion,
    store: store.address,
    mountPoint: await mountPointOf(await realpath(store.address)),
  };
  await mkdir(dirname(notePathOf(store)), { recursive: true });
  await writeFile(notePathOf(store), `${JSON.stringify(note)}\n`, { flush: true });
}

/**
 * Throws an outage where a remembered store holds no run, and its place is an empty folder or on another mount.
 * A store that was deleted from among other files is no outage.
 */
export async function requireMounted(store: Store): Promise<void> {
  const path = notePathOf(store);
  const note = await readFile(path, 'utf8')
    .then((text) => JSON.parse(text) as { mountPoint: string })
    .catch(() => undefined);
  if (!note) return;
  for (const name of await store.folders('')) if (await store.get(`${name}/run.json`).catch(() => false)) return;
  const place = await nearestExisting(store.address);
  if (!(await showsNothing(place)) && (await mountPointOf(place)) === note.mountPoint) return;
  const advice = `Is its disk or share mounted? To start a new store there, delete ${path}`;
  throw new FrameError(outageCode, `it held runs when a feed last used it, and has none now. ${advice}`);
}
