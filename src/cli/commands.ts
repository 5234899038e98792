import type { CommandEntry } from './command.ts';

/** Every command, in the order of `--help`. Only the one that is called is loaded. */
export const commands: Record<string, CommandEntry> = {};
