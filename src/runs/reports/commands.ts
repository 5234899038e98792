// Commands for the user to paste.
import { quoted } from '../../shared/service/words.ts';
import type { Run } from '../record/run-file.ts';

// Someone who came by `npm start` or its script has no `segline` on the PATH.
const script = process.argv[1] ?? '';
export const programName = script.endsWith('start.js') ? `node ${quoted(script)}` : 'segline';

/** A command that acts on this run. */
export const commandFor = (words: string, { name, store }: Run) =>
  `${programName} ${words} ${quoted(name)} --out ${quoted(store.address)}`;
