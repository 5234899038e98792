import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { childOf, nameOf, parentOf, pathWithin } from '../address.ts';
import { FrameError, messageOf, outageCode, statusOf } from '../errors.ts';
import { getObject, ifNoSuchKey, listPages, locate, s3 } from '../s3.ts';
import { type Folder, type Source, superseded } from './source.ts';

const versionFrom = (etag = '') => etag.replaceAll('"', '');

async function versionOf(address: string): Promise<string> {
  const place = locate(address);
  return versionFrom(place.Key && (await s3.send(new HeadObjectCommand(place)).catch(ifNoSuchKey))?.ETag);
}

/** One listing serves all folders, which matters where each capture has its own. */
async function* walk(root: string, enter: (folder: string) => boolean): AsyncIterable<Folder> {
  const mayEnter = (folder: string): boolean => folder === root || (enter(folder) && mayEnter(parentOf(folder)));
  // Keys come in order, so a folder is complete once a key lies outside it.
  const open: Folder[] = [];
  for await (const { files } of listPages(root)) {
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
  }
  yield* open;
}

function isRefusal(error: unknown): boolean {
  const status = statusOf(error) ?? 500;
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

export const s3Source: Source = {
  async kindOf(address) {
    if (await versionOf(address)) return 'file';
    for await (const { files, folders } of listPages(address, { shallow: true })) {
      if (files.length + folders.length > 0) return 'folder';
    }
    return 'missing';
  },
  versionOf,
  async readFolder(address) {
    const files: Folder['files'] = new Map();
    for await (const page of listPages(address, { shallow: true })) {
      for (const { path, etag } of page.files) files.set(path, versionFrom(etag));
    }
    return { address, files };
  },
  walk,
  async read({ address, version }) {
    const object = await getObject(address).catch((error: unknown) => {
      throw new FrameError(
        isRefusal(error) ? 'unreadable' : outageCode,
        `${address} cannot be read: ${messageOf(error)}`,
      );
    });
    if (!object) throw new FrameError('gone', `${address} does not exist.`);
    if (versionFrom(object.etag) !== version) throw superseded(address);
    return object.bytes;
  },
};
