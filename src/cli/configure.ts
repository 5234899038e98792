// Gives a command its arguments, flags, help and action, all from its definition.
import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import * as z from 'zod/mini';
import { messageOf, UsageError } from '../shared/contracts/errors.ts';
import { flagOf, inputOf, resolveSettings } from '../shared/settings/resolve-settings.ts';
import type { CommandDefinition } from './command.ts';
import { commands } from './commands/index.ts';

function optionFor(name: string, schema: z.ZodMiniType): Option {
  const { description = '', placeholder } = z.globalRegistry.get(schema) ?? {};
  const input = inputOf(schema);
  if (input.type === 'boolean') return new Option(`--${flagOf(name)}`, description);

  const item = input.type === 'array' ? inputOf(input.element) : input;
  const { defaultValue } = schema.def as { defaultValue?: string | number | string[] };
  const notes = [
    item.type === 'enum' && Object.values(item.entries).join(', '),
    defaultValue !== undefined && String(defaultValue) && `default: ${String(defaultValue)}`,
    !schema.safeParse(undefined).success && 'required',
  ].filter(Boolean);
  const byType: Record<string, string> = { number: 'number', enum: 'choice', array: 'list' };
  const value = typeof placeholder === 'string' ? placeholder : (byType[input.type] ?? 'text');
  return new Option(
    `--${flagOf(name)} <${value}>`,
    notes.length ? `${description} (${notes.join('; ')})` : description,
  );
}

async function readConfig(path: string) {
  try {
    const { parseTypedJson } = await import('../pipeline/typed-json.ts');
    const values = z.record(z.string(), z.unknown()).safeParse(parseTypedJson(path, await readFile(path))).data;
    if (!values) throw new Error(`${path} holds something other than an object.`);
    return { path, values };
  } catch (error) {
    throw new UsageError(`${messageOf(error)} A config file is JSON, such as {"out": "results"}.`);
  }
}

/** One config file may serve several commands, so a key is unknown only if no command has it. */
async function unknownKeys(keys: string[], own: CommandDefinition): Promise<string[]> {
  const isIn = ({ settings }: CommandDefinition, key: string) =>
    Object.keys(settings).some((name) => key === name || key === flagOf(name));
  const foreign = keys.filter((key) => !isIn(own, key));
  if (foreign.length === 0) return [];
  const all = await Promise.all(Object.values(commands).map((entry) => entry.load()));
  return foreign.filter((key) => !all.some((other) => isIn(other.default, key)));
}

export function configure(command: Command, definition: CommandDefinition): void {
  for (const [name, help] of Object.entries(definition.arguments ?? {})) command.argument(name, help);
  for (const [name, schema] of Object.entries(definition.settings)) command.addOption(optionFor(name, schema));
  command.option('--config <file>', 'a JSON file of settings');
  command.addHelpText(
    'after',
    `\nA setting comes from its flag, else SEGLINE_<NAME>, else the config file.\n\nExamples:\n  ${definition.examples.join('\n  ')}`,
  );
  command.action(async () => {
    const flags = command.opts<{ config?: string }>();
    const path = flags.config ?? process.env.SEGLINE_CONFIG;
    const config = path ? await readConfig(path) : undefined;
    const unknown = await unknownKeys(Object.keys(config?.values ?? {}), definition);
    const problems = unknown.map((key) => `"${key}" in ${path} is not a setting of any command`);
    const settings = resolveSettings(definition.settings, { flags, env: process.env, config }, problems);
    process.exitCode = (await definition.action(settings, command.args)) ?? 0;
  });
}
