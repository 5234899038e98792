// The images that a recipe holds: read from where the user keeps them, and copied into the store for the workers.
import { createHash } from 'node:crypto';
import { nameOf, toAddress } from '../shared/address.ts';
import { UsageError } from '../shared/errors.ts';
import { type AttachedFile, type AttachmentRole, attachmentKey, attachmentRoles } from '../shared/recipe.ts';
import { sourceOf } from '../shared/sources/open.ts';
import type { Store } from '../shared/stores/store.ts';
import { CaptureFinder } from './captures.ts';

export type Attachments = Map<AttachmentRole, (AttachedFile & { address: string; bytes: Buffer })[]>;

/** Reads the images that settings such as `--mask` name. */
export async function readAttachments(settings: Partial<Record<AttachmentRole, string>>): Promise<Attachments> {
  const attachments: Attachments = new Map();
  for (const role of attachmentRoles) {
    if (settings[role] === undefined) continue;
    const address = toAddress(settings[role]);
    const source = await sourceOf(address);
    if ((await source.kindOf(address)) !== 'file') throw new UsageError(`--${role} is ${address}, which is no file.`);
    const { files } = await new CaptureFinder().frameOfFile(address, nameOf(address), {});
    const read = files.map(async (file) => {
      const bytes = await source.read(file);
      const sha256 = createHash('sha256').update(bytes).digest('hex');
      return { name: nameOf(file.address), sha256, address: file.address, bytes };
    });
    attachments.set(role, await Promise.all(read));
  }
  return attachments;
}

export async function storeAttachments(store: Store, run: string, attachments: Attachments): Promise<void> {
  for (const file of [...attachments.values()].flat()) await store.put(attachmentKey(run, file), file.bytes);
}
