import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { codeOf, FrameError, messageOf, outageCode, statusOf } from '../../contracts/errors.ts';
import type { InputFile } from '../../contracts/frame.ts';
import { childOf, nameOf, parentOf, pathWithin } from '../address.ts';
import { getObject, ifNoSuchKey, isKeyFault, listPages, locate, s3 } from '../s3.ts';
import { type Folder, type Source, superseded } from './source.ts';

const versionFrom = (etag = '') => etag.replaceAll('"', '');

function causeOf(error: unknown): string {
  const { name } = error as Error;
  if (isKeyFault(error)) return `the AWS keys are refused (${name}). ${messageOf(error)}`;
  if (name === 'InvalidObjectState')
    return 'it is in an archive class such as Glacier. Restore it, then retry the run.';
  if (statusOf(error) === 403) return 'access is denied. Check the AWS keys and their policy.';
  // An answer with no body leaves the SDK only its status.
  return messageOf(error).replace(/^UnknownError$/, `the server answered ${statusOf(error)}`);
}

/** The server will not give this object, as opposed to any object just now. */
function isRefusal(error: unknown): boolean {
  const status = statusOf(error) ?? 500;
  const isPassing = status === 408 || status === 429 || (error as Error).name === 'RequestTimeout' || isKeyFault(error);
  return status >= 400 && status < 500 && !isPassing;
}

const failing =
  (address: string) =>
  (error: unknown): never => {
    throw new FrameError(isRefusal(error) ? 'unreadable' : outageCode, `${address} cannot be read: ${causeOf(error)}`);
  };

async function* pagesOf(folder: string, options?: { shallow: boolean; start?: string }) {
  try {
    yield* listPages(folder, options);
  } catch (error) {
    failing(folder)(error);
  }
}

async function headOf(address: string) {
  try {
    return await s3.send(new HeadObjectCommand(locate(address))).catch(ifNoSuchKey);
  } catch (error) {
    // The answer to HEAD has no body, so only a GET can tell expired keys from a refusal.
    if (isRefusal(error)) await getObject(address, 'bytes=0-0').catch(failing(address));
    return failing(address)(error);
  }
}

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
    let refusal: unknown;
    try {
      if (await versionOf(address)) return 'file';
    } catch (error) {
      // A policy for `lot7/*` does not cover the bare name `lot7`.
      if (codeOf(error) === outageCode) throw error;
      refusal = error;
    }
    for await (const { files, folders } of pagesOf(address, { shallow: true })) {
      if (files.length + folders.length > 0) return 'folder';
    }
    if (refusal) throw refusal;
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
