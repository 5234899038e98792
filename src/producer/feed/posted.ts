// From a posted path to its frame.
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { captureFinder, findCaptures, standsAlone } from '../../imaging/naming.ts';
import type { Frame, Tags } from '../../shared/contracts/frame.ts';
import { childOf, nameOf, pathWithin } from '../../shared/storage/address.ts';
import { filesOf, frameOfCapture } from '../../shared/storage/captures.ts';
import { fileSource } from '../../shared/storage/sources/files.ts';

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

interface PostedOptions {
  folder: string;
  stack?: number;
  /** Files that are part of no frame, unless they are posted. */
  excluded: Set<string>;
  /** Saves listing a full folder for each post. */
  namesBeside: (address: string) => string[] | undefined;
}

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

async function captureAt(address: string, { stack, excluded, namesBeside }: PostedOptions) {
  const stats = await stat(address);
  if (stack ? !stats.isDirectory() : !stats.isFile()) {
    const wanted = stack ? "With --stack-size, post the stack's folder" : 'Post the file of an image';
    throw new Refusal(400, 'no-frame', `${wanted}. ${address} is not one.`);
  }
  const [parent, name] = [stack ? address : dirname(address), nameOf(address)];
  const known = !stack && standsAlone(name) ? namesBeside(address) : undefined;
  const listed = known ?? [...(await fileSource.readFolder(parent)).files.keys()];
  // The hot folder leaves them out too, and both must find the same capture.
  const names = listed.filter((other) => !excluded.has(childOf(parent, other)));
  const capture = stack ? findCaptures(names, { stack: true }).captures[0] : captureFinder(names)(name);
  if (!capture) throw new Refusal(400, 'no-frame', `${address} holds no image.`);
  return { parent, capture, input: stack ? address : childOf(parent, capture.files[0] as string) };
}

export async function frameOfPost(path: string, tags: Tags, options: PostedOptions): Promise<Frame> {
  const { folder } = options;
  const { parent, capture, input } = await captureAt(await confined(folder, path), options);
  // An ENVI header's data, a band or a reference can be a link too.
  await Promise.all(filesOf(capture).map((name) => confined(folder, childOf(parent, name))));
  const identity = { input, name: pathWithin(folder, input) ?? nameOf(input), tags };
  return frameOfCapture({ address: parent, files: new Map() }, capture, identity);
}
