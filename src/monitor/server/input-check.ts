import type { Frame, InputFile } from '../../shared/contracts/frame.ts';
import { parentOf } from '../../shared/storage/address.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';

async function changeIn(role: string, { address, version }: InputFile): Promise<string | undefined> {
  const source = await sourceOf(address);
  const now = await source.versionOf(address);
  if (now === version) return undefined;
  if (now) return `The ${role} ${address} has changed since the frame was segmented.`;
  return (await source.kindOf(parentOf(address))) === 'folder'
    ? `The ${role} ${address} was deleted or moved after the frame was segmented.`
    : `The ${role} ${address} is gone, or its folder is not mounted at the same path where this page is served.`;
}

/** Names the first of a frame's files that is no longer as it was. */
export async function changedInput({ files, white = [], dark = [] }: Frame): Promise<string | undefined> {
  const roles = Object.entries({ input: files, 'white reference': white, 'dark reference': dark });
  const changes = await Promise.all(roles.flatMap(([role, group]) => group.map((file) => changeIn(role, file))));
  return changes.find(Boolean);
}
