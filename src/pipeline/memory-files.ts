import { type ImageFile, viewOf } from '../imaging/image.ts';
import type { FileSet } from './files.ts';

/** Files whose bytes are at hand. `identity` must be the same only for the same contents. */
export const memorySet = (files: ImageFile[], identity: string): FileSet => ({
  identity,
  open: async () => files.map((file) => ({ ...viewOf(file), readAll: async () => file.bytes })),
});
