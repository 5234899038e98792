import { DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { statusOf } from '../../contracts/errors.ts';
import { toAddress } from '../address.ts';
import { getObject, listPages, locate, s3 } from '../s3.ts';
import { isSystemFile, type Store } from './store.ts';

export class S3Store implements Store {
  readonly address: string;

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

  async put(key: string, Body: Uint8Array | string, ContentType?: string) {
    await s3.send(new PutObjectCommand({ ...locate(this.addressOf(key)), Body, ContentType }));
  }

  async create(key: string, Body: Uint8Array | string, ContentType?: string) {
    try {
      await s3.send(new PutObjectCommand({ ...locate(this.addressOf(key)), Body, ContentType, IfNoneMatch: '*' }));
      return true;
    } catch (error) {
      if (statusOf(error) === 412) return false;
      throw error;
    }
  }

  async delete(key: string) {
    await s3.send(new DeleteObjectCommand(locate(this.addressOf(key))));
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
}
