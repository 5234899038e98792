// An address is an absolute path or `s3://bucket/key`. A key stands as it is, with no escapes.
import { basename, dirname, resolve, sep } from 'node:path';

export const isS3 = (address: string) => address.startsWith('s3://');

/** What a user typed, as an address with no separator at its end. */
export const toAddress = (typed: string, base = '.') =>
  /^s3:\/\//i.test(typed) ? `s3://${typed.slice(5).replace(/\/+$/, '')}` : resolve(base, typed);

const separatorOf = (address: string) => (isS3(address) ? '/' : sep);
const asPrefix = (folder: string) => (!isS3(folder) && folder.endsWith(sep) ? folder : folder + separatorOf(folder));

export const childOf = (folder: string, name: string) => asPrefix(folder) + name;
export const parentOf = (address: string) =>
  isS3(address) ? address.slice(0, address.lastIndexOf('/')) : dirname(address);
export const nameOf = (address: string) =>
  isS3(address) ? address.slice(address.lastIndexOf('/') + 1) : basename(address);

/** The path from `folder` down to `address`, with `/`, or nothing where it is not beneath it. */
export function pathWithin(folder: string, address: string): string | undefined {
  const prefix = asPrefix(folder);
  return address.startsWith(prefix) ? address.slice(prefix.length).replaceAll(separatorOf(folder), '/') : undefined;
}
