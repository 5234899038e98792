import { isS3 } from '../address.ts';
import { FolderStore } from './folder.ts';
import type { Store } from './store.ts';

/** Makes no request and no folder. The AWS SDK is slow to load, so only S3 pays for it. */
export async function openStore(address: string): Promise<Store> {
  if (!isS3(address)) return new FolderStore(address);
  const { S3Store } = await import('./s3.ts');
  return new S3Store(address);
}
