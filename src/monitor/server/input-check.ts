// Whether a frame's files are still as they were when it was segmented.
import { codeOf } from '../../shared/contracts/errors.ts';
import type { Frame, InputFile } from '../../shared/contracts/frame.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';

// The sources' own messages speak of a frame that is yet to be segmented.
const changes: Record<string, string> = {
  gone: 'was deleted or moved after the frame was segmented',
  superseded: 'has changed since the frame was segmented',
};
const unseen = 'cannot be read where this page is served. Is it gone, or mounted at another path';

async function changeIn(role: string, file: InputFile): Promise<string | undefined> {
  try {
    await (await sourceOf(file.address)).view(file);
  } catch (error) {
    const change = changes[codeOf(error) ?? ''];
    return `The ${role} ${file.address} ${change ? `${change}.` : `${unseen}?`}`;
  }
}

async function firstChange({ files, white = [], dark = [] }: Frame, isChecked: (file: InputFile) => boolean) {
  const roles = Object.entries({ input: files, 'white reference': white, 'dark reference': dark });
  const found = roles.flatMap(([role, group]) => group.filter(isChecked).map((file) => changeIn(role, file)));
  return (await Promise.all(found)).find(Boolean);
}

/** Names a file without which the frame cannot be rebuilt. */
export const changedInput = (frame: Frame) => firstChange(frame, ({ sha256 }) => !sha256);

/** Names a reference of which the run keeps a copy, and which a command would now find otherwise. */
export const changedKeptReference = (frame: Frame) => firstChange(frame, ({ sha256 }) => Boolean(sha256));
