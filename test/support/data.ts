// Other people's images, read in place. They are no part of the project, so what needs them skips where they are absent.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../../shared/data', import.meta.url));

export const hasData = existsSync(root);
export const dataPath = (...parts: string[]) => join(root, ...parts);

if (!hasData) console.warn(`Skipping what needs real images: ${root} is absent.`);
