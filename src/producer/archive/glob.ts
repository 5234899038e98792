import { isS3, pathWithin, toAddress } from '../../shared/storage/address.ts';

/** Which parts of a folder's tree are wanted. */
export interface Selection {
  root: string;
  mayHoldMatches: (folder: string) => boolean;
  matches: (address: string) => boolean;
}

export const everythingIn = (root: string): Selection => ({ root, mayHoldMatches: () => true, matches: () => true });

/** Gives nothing for text that is no glob. A folder that matches is taken whole. */
export async function parseGlob(typed: string, workingFolder: string): Promise<Selection | undefined> {
  const { default: picomatch } = await import('picomatch');
  const scheme = isS3(typed) ? 's3://' : '';
  const pattern = process.platform === 'win32' && !scheme ? typed.replaceAll('\\', '/') : typed.slice(scheme.length);
  const { base, glob, isGlob } = picomatch.scan(pattern.replace(/\/+$/, ''), { unescape: true, nonegate: true });
  if (!isGlob) return undefined;

  const root = toAddress(scheme + base, workingFolder);
  const test = picomatch([glob, `${glob}/**`], { nonegate: true });
  // Up to the first part that can span folders, each level of the tree has its own test.
  const parts = glob.split('/');
  const spanning = parts.findIndex((part) => /\*\*|[{(]/.test(part));
  const levels = parts.slice(0, spanning < 0 ? undefined : spanning).map((part) => picomatch(part, { nonegate: true }));
  const pathOf = (address: string) => pathWithin(root, address) ?? '';
  return {
    root,
    mayHoldMatches: (folder) =>
      pathOf(folder)
        .split('/')
        .every((name, depth) => levels[depth]?.(name) ?? true),
    matches: (address) => test(pathOf(address)),
  };
}
