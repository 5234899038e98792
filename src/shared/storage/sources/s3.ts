import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { FrameError, messageOf, outageCode, statusOf } from '../../contracts/errors.ts';
import type { InputFile } from '../../contracts/frame.ts';
import { childOf, nameOf, parentOf, pathWithin } from '../address.ts';
import { getObject, ifNoSuchKey, listPages, locate, s3 } from '../s3.ts';
import { type Folder, type Source, superseded } from './source.ts';

const versionFrom = (etag = '') => etag.replaceAll('"', '');

/** Tells a refusal, which will not pass, from an outage. */
const failing =
  (address: string) =>
  (error: unknown): never => {
    const status = statusOf(error) ?? 500;
    const isRefusal = status >= 400 && status < 500 && status !== 408 && status !== 429;
    // An answer with no body, as to a HEAD request, leaves the SDK only its status.
    const said = messageOf(error).replace(/^UnknownError$/, `the server answered ${status}`);
    const cause = status === 403 ? 'access is denied. Check the AWS keys and their policy.' : said;
    throw new FrameError(isRefusal ? 'unreadable' : outageCode, `${address} cannot be read: ${cause}`);
  };

async function* pagesOf(folder: string, options?: { shallow: boolean; start?: string }) {
  try {
    yield* listPages(folder, options);
  } catch (error) {
    failing(folder)(error);
  }
}

const headOf = (address: string) =>
  s3
    .send(new HeadObjectCommand(locate(address)))
    .catch(ifNoSuchKey)
    .catch(failing(address));

const versionOf = async (address: string) => (locate(address).Key ? versionFrom((await headOf(address))?.ETag) : '');

// A smaller one is soon listed to its end.
const largeFolder = 500;

/** One listing serves all folders, which matters where each capture has its own. */
async function* walk(root: string, enter: (folder: string) => boolean): AsyncIterable<Folder> {
  const mayEnter = (folder: string): boolean => folder === root || (enter(folder) && mayEnter(parentOf(folder)));
  // Keys come in order, so a folder is complete once a key lies outside it.
  const open: Folder[] = [];
  for await (const { files, isLast } of pagesOf(root)) {
    for (const { path, etag } of files) {
      const address = childOf(root, path);
      const parent = parentOf(address);
      while (open[0] && pathWithin(open[0].address, address) === undefined) yield* open.splice(0, 1);
      if (open[0]?.address !== parent) {
        if (!mayEnter(parent)) continue;
        open.unshift({ address: parent, files: new Map() });
      }
      open[0]?.files.set(nameOf(address), versionFrom(etag));
    }
    const [current] = open;
    if (isLast || !current || current.files.size < largeFolder) continue;
    yield { ...current, listedUpTo: [...current.files.keys()].at(-1) };
  }
  yield* open;
}

function requireVersion<Found>({ address, version }: InputFile, object: Found | undefined, etag?: string): Found {
  if (!object) throw new FrameError('gone', `${address} does not exist.`);
  if (versionFrom(etag) !== version) throw superseded(address);
  return object;
}

async function readVersion(file: InputFile, range?: string): Promise<Buffer> {
  const object = await getObject(file.address, range).catch(failing(file.address));
  return requireVersion(file, object, object?.etag).bytes;
}

export const s3Source: Source = {
  async kindOf(address) {
    if (await versionOf(address)) return 'file';
    for await (const { files, folders } of pagesOf(address, { shallow: true })) {
      if (files.length + folders.length > 0) return 'folder';
    }
    return 'missing';
  },
  versionOf,
  async readFolder(address, start) {
    const files: Folder['files'] = new Map();
    for await (const page of pagesOf(address, { shallow: true, start })) {
      for (const { path, etag } of page.files) files.set(path, versionFrom(etag));
    }
    return { address, files };
  },
  walk,
  read: (file) => readVersion(file),
  async view(file) {
    const head = await headOf(file.address);
    const { ContentLength: size = 0 } = requireVersion(file, head, head?.ETag);
    return { size, read: (offset, length) => readVersion(file, `bytes=${offset}-${offset + length - 1}`) };
  },
};
