import { UsageError } from '../shared/contracts/errors.ts';
import { toAddress } from '../shared/storage/address.ts';
import { sourceOf } from '../shared/storage/sources/open.ts';

/** The address of the folder that `teach` or `evaluate` was given. A mistyped one would otherwise pass for empty. */
export async function requireExamplesFolder(typed: string): Promise<string> {
  const address = toAddress(typed);
  const kind = await (await sourceOf(address)).kindOf(address);
  if (kind === 'folder') return address;
  const finding = kind === 'file' ? 'is a file' : 'does not exist';
  throw new UsageError(`${address} ${finding}. Give the folder that holds sound/ and the other examples.`);
}
