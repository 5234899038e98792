// The questions that a feed asks of the file system.
import { type Dirent, type Stats, stat } from 'node:fs';
import { opendir } from 'node:fs/promises';

const bufferSize = 1024;

/** `null` where nothing is, and `undefined` where the file system does not say. */
export const inspect = (path: string, how = stat) =>
  new Promise<Stats | null | undefined>((done) =>
    how(path, (error, stats) => done(error ? (/^(ENOENT|ENOTDIR)$/.test(error.code ?? '') ? null : undefined) : stats)),
  );

/** Stays the same through a rename, and unlike an inode is not used again. */
export const identityOf = ({ ino, birthtimeMs }: Stats) => ino + birthtimeMs;

/** Unlike `readdir` it sorts nothing, and holds up no frame while it goes through a full folder. */
export async function forEachEntry(folder: string, visit: (entry: Dirent) => void): Promise<void> {
  const entries = await opendir(folder, { bufferSize });
  try {
    for (let index = 0; ; index++) {
      // Only the read that fills the buffer waits for the disk, and a promise for each name would treble the cost.
      const entry = index % bufferSize === 0 ? await entries.read() : entries.readSync();
      if (!entry) return;
      visit(entry);
    }
  } finally {
    await entries.close();
  }
}
