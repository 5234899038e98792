#!/usr/bin/env node
import { CommanderError, program } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { GradingError } from '../grading/errors.ts';
import { codeOf, messageOf, UsageError } from '../shared/contracts/errors.ts';
import { withoutCredentials } from '../shared/service/credentials.ts';
import { forkAhead } from '../worker/pool/fork.ts';
import { commands } from './commands/index.ts';

const [first, second] = process.argv.slice(2);
// A pool process takes as long to load as this one, so the two do it side by side.
if (first === 'run' || first === 'evaluate') forkAhead();

program
  .name('segline')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Add --help to see the usage.')
  .addHelpText('after', '\nExample:\n  segline run my-images --out results')
  .configureOutput({ outputError: (text, write) => write(withoutCredentials(text)) })
  .exitOverride();

for (const [name, entry] of Object.entries(commands)) {
  const command = program.command(name).description(entry.summary);
  if (name !== (first === 'help' ? second : first)) continue;
  const [{ configure }, definition] = await Promise.all([import('./configure.ts'), entry.load()]);
  configure(command, definition.default);
}

// A reader such as `head` has what it wants. A command that was still doing work is cut short, which is no success.
const onlyPrints = ['export', 'info', 'help'].includes(first ?? '') || ['list', 'status'].includes(second ?? '');
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
  process.exit(onlyPrints ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  const stack = error instanceof TypeError ? error.stack : undefined;
  console.error(withoutCredentials(stack ?? messageOf(error).replace(/^/gm, 'error: ')));
  process.exit(error instanceof UsageError || error instanceof GradingError ? 2 : 1);
}
