import { createHash } from 'node:crypto';
import { DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { FrameError, statusOf } from '../../contracts/errors.ts';
import { toAddress } from '../address.ts';
import { getObject, ifNoSuchKey, listPages, locate, s3 } from '../s3.ts';
import { isSystemFile, type NamedFile, putThenCreate, type Store } from './store.ts';

export class S3Store implements Store {
  readonly address: string;
  keepsDeleted = false;
  /** By key: the version that `replace` wrote last. */
  readonly #versions = new Map<string, string | undefined>();

  constructor(url: string) {
    this.address = toAddress(url);
  }

  /** A server that is away gives errors of its own. */
  forRun() {
    return this;
  }

  addressOf(key: string): string {
    return key ? `${this.address}/${key}` : this.address;
  }

  async get(key: string) {
    return (await getObject(this.addressOf(key)))?.bytes;
  }

  async put(key: string, body: Uint8Array | string, contentType?: string) {
    await this.#write(key, body, contentType);
  }

  async replace(key: string, body: Uint8Array | string, contentType?: string) {
    const written = (await this.#write(key, body, contentType)).VersionId;
    const VersionId = this.#versions.get(key);
    this.#versions.set(key, written);
    // While versioning is suspended, each write has the id `null`.
    if (!VersionId || !written || VersionId === written) return true;
    return s3.send(new DeleteObjectCommand({ ...locate(this.addressOf(key)), VersionId })).then(
      () => true,
      (error: unknown) => statusOf(error) === 404,
    );
  }

  async create(key: string, body: Uint8Array | string, contentType?: string) {
    try {
      await this.#write(key, body, contentType, '*');
      return true;
    } catch (error) {
      if (statusOf(error) === 412) return false;
      if (statusOf(error) !== 501) throw error;
      const found = `The server of ${this.address} answers 501 to a write with If-None-Match`;
      const advice = 'Use a server, or a version of it, that has conditional writes.';
      throw new FrameError('unwritable', `${found}, which keeps a result from being replaced. ${advice}`);
    }
  }

  createLast(folder: string, files: NamedFile[], makeLast: () => NamedFile): Promise<boolean> {
    return putThenCreate(this, folder, files, makeLast);
  }

  /** Google answers 404 for a missing key, where Amazon answers 204. */
  async delete(key: string) {
    const answer = await s3.send(new DeleteObjectCommand(locate(this.addressOf(key)))).catch(ifNoSuchKey);
    if (answer?.DeleteMarker) this.keepsDeleted = true;
  }

  /** A folder is no more than the start of some keys. */
  async removeEmptyFolder() {}

  async *list(folder: string, after = '') {
    for await (const { files } of listPages(this.addressOf(folder), { after: after && this.addressOf(after) })) {
      for (const { path } of files) if (!isSystemFile(path)) yield folder ? `${folder}/${path}` : path;
    }
  }

  async folders(folder: string) {
    const names: string[] = [];
    for await (const { folders } of listPages(this.addressOf(folder), { shallow: true })) names.push(...folders);
    return names;
  }

  async presence(folder: string) {
    const keys = new Set<string>();
    for await (const key of this.list(folder)) if (key.endsWith('.json')) keys.add(key);
    return (key: string) => keys.has(key);
  }

  /** A put that is cut short leaves nothing. */
  async sweep() {}

  #write(key: string, Body: Uint8Array | string, ContentType?: string, IfNoneMatch?: string) {
    // A bucket with Object Lock takes no write without a checksum, and this is the one that all servers know.
    const ContentMD5 = createHash('md5').update(Body).digest('base64');
    return s3.send(
      new PutObjectCommand({ ...locate(this.addressOf(key)), Body, ContentType, ContentMD5, IfNoneMatch }),
    );
  }
}
