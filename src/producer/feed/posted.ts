// From a posted path to its capture.
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { captureFinder, findCaptures, standsAlone } from '../../imaging/naming.ts';
import { childOf, nameOf, pathWithin } from '../../shared/storage/address.ts';
import { filesOf } from '../../shared/storage/captures.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';
import { type SeenCapture, SeenFolder, stampOf } from './seen.ts';

/** A request that is turned down. */
export class Refusal extends Error {
  readonly status: 400 | 403 | 404 | 413 | 503;
  readonly code: string;

  constructor(status: Refusal['status'], code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** From here on, listing a folder would add much to a post's latency. The hot folder's names may be a poll behind. */
const manyNames = 1000;

/** Where `path` leads through any links, spelt as the hot folder spells it, so that both give a file one id. */
async function confined(folder: string, path: string): Promise<string> {
  const [realFolder, address] = [await realpath(folder), resolve(folder, path)];
  const within = (top: string, below: string) => (below === top ? '' : pathWithin(top, below));
  const outside = new Refusal(403, 'outside', `${path} is outside the feed's folder.`);
  if ((within(folder, address) ?? within(realFolder, address)) === undefined) throw outside;
  const real = await realpath(address).catch(async () => {
    // Whether something is missing beyond a link is not for the client to learn.
    await confined(folder, dirname(address)).catch((error: Refusal) => {
      if (error.code === 'outside') throw outside;
    });
    throw new Refusal(404, 'gone', `The feed sees no ${path} in ${folder}.`);
  });
  const name = within(realFolder, real);
  if (name === undefined) throw outside;
  return join(folder, name);
}

/** The client says that the files are whole, so they count as moved into place. */
export async function captureOfPost(
  path: string,
  { folder, stackSize, excluded }: { folder: string; stackSize?: number; excluded: Set<string> },
  followed: (address: string) => SeenFolder | undefined,
): Promise<SeenCapture> {
  const address = await confined(folder, path);
  const stats = await stat(address);
  if (stackSize ? !stats.isDirectory() : !stats.isFile()) {
    const wanted = stackSize ? "With --stack-size, post the stack's folder" : 'Post the file of an image';
    throw new Refusal(400, 'no-frame', `${wanted}. ${address} is not one.`);
  }
  const [parent, name] = [stackSize ? address : dirname(address), nameOf(address)];
  const known = !stackSize && standsAlone(name) && followed(address);
  const isFull = known && known.files.size >= manyNames;
  const listed = isFull
    ? known.relativesOf(name).map((file) => file.name)
    : (await fileSource.readFolder(parent)).files.keys();
  // The hot folder leaves them out too, and both must find the same capture.
  const names = [...listed].filter((other) => !excluded.has(childOf(parent, other)));
  const capture = stackSize ? findCaptures(names, { stack: true }).captures[0] : captureFinder(names)(name);
  if (!capture) throw new Refusal(400, 'no-frame', `${address} holds no image.`);
  const seen = new SeenFolder(parent, stackSize !== undefined);
  async function see(part: string): Promise<void> {
    // An ENVI header's data, a band or a reference can be a link too.
    const found = part === name && !stackSize ? stats : await stat(await confined(folder, childOf(parent, part)));
    Object.assign(seen.add(part, false), { version: stampOf(found), touchedAt: found.ctimeMs, origin: 'moved' });
  }
  await Promise.all(filesOf(capture).map(see));
  return seen.captureOf(capture);
}
