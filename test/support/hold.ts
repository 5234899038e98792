// Holds a process still. SIGSTOP would too, but a shell's job control can undo it, or hang up on the whole group for it.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from './until.ts';

const script = fileURLToPath(new URL('hold.cjs', import.meta.url));

/** Start the command with `env`. `tasks` holds each process of its pool before a task, and `command` its own. */
export function createHold(folder: string, part: 'tasks' | 'command') {
  const file = join(folder, 'hold');
  return {
    env: { NODE_OPTIONS: `--require ${JSON.stringify(script)}`, HOLD_FILE: file, HOLD_PART: part },
    /** Resolves once a process is held. */
    hold: () => {
      writeFileSync(file, '');
      return until('a process to be held', () => readFileSync(file, 'utf8'));
    },
    release: () => rmSync(file),
  };
}
