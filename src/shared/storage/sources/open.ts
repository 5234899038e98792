import { isS3 } from '../address.ts';
import { fileSource } from './files.ts';
import type { Source } from './source.ts';

export const sourceOf = async (address: string): Promise<Source> =>
  isS3(address) ? (await import('./s3.ts')).s3Source : fileSource;
