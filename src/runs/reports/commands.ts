// Commands for the user to paste.
import { quoted } from '../../shared/service/words.ts';
import type { Run } from '../record/run-file.ts';

// Someone who came by `npm start` has no `segline` on the PATH.
const { npm_package_name: project, npm_lifecycle_event: script } = process.env;
export const programName = project === 'segline' && script === 'start' ? 'npm start --silent --' : 'segline';

/** A command that acts on this run. */
export const commandFor = (words: string, { name, store }: Run) =>
  `${programName} ${words} ${quoted(name)} --out ${quoted(store.address)}`;
