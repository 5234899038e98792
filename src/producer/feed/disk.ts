// The questions that a feed asks of the file system.
import { type Dirent, type Stats, stat } from 'node:fs';
import { opendir } from 'node:fs/promises';

/** `null` where nothing is, and `undefined` where the file system does not say. */
export const inspect = (path: string, how = stat) =>
  new Promise<Stats | null | undefined>((done) =>
    how(path, (error, stats) => done(error ? (/^(ENOENT|ENOTDIR)$/.test(error.code ?? '') ? null : undefined) : stats)),
  );

/** Stays the same through a rename, and unlike an inode is not used again. */
export const identityOf = ({ ino, birthtimeMs }: Stats) => ino + birthtimeMs;

/** Unlike `readdir` it sorts nothing, and holds up no frame while it goes through a full folder. */
export async function forEachEntry(folder: string, visit: (entry: Dirent) => void): Promise<void> {
  for await (const entry of await opendir(folder, { bufferSize: 1024 })) visit(entry);
}
