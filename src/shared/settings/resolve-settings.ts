// Turns flags, variables and a config file into checked settings, by the schemas alone.
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { UsageError } from '../contracts/errors.ts';

export type SettingSchemas = Record<string, z.ZodMiniType>;
export type Settings<Schemas extends SettingSchemas> = { [Name in keyof Schemas]: z.output<Schemas[Name]> } & {
  /** For each setting that is not left to its default: its flag, its variable or its key in the config file. */
  origins?: Record<string, string>;
};

export interface SettingSources {
  flags: Record<string, unknown>;
  env: Record<string, string | undefined>;
  config?: { path: string; values: Record<string, unknown> };
}

export const flagOf = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const variableOf = (name: string) => `SEGLINE_${flagOf(name).replaceAll('-', '_').toUpperCase()}`;

/** What a schema takes as input, beneath any default or transformation. */
export function inputOf(schema: z.core.$ZodType): z.core.$ZodTypes['_zod']['def'] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return inputOf(def.innerType);
  return def.type === 'pipe' ? inputOf(def.in) : def;
}

/** Reads text as the type that the schema takes. Text that does not fit is left for the schema to refuse. */
function fromText(value: unknown, schema: z.core.$ZodType): unknown {
  const input = inputOf(schema);
  if (input.type === 'array' && Array.isArray(value)) return value.map((item) => fromText(item, input.element));
  if (typeof value !== 'string') return value;
  const word = value.trim().toLowerCase();
  if (input.type === 'number') return word === '' || Number.isNaN(Number(word)) ? value : Number(word);
  if (input.type === 'boolean') return z.stringbool().safeParse(word).data ?? value;
  if (input.type === 'enum') return Object.values(input.entries).includes(word) ? word : value;
  if (input.type !== 'array') return value;
  const items = value.split(',').map((item) => item.trim());
  return items.filter(Boolean).map((item) => fromText(item, input.element));
}

/** A file or a variable easily gets a stray space or carriage return. A flag stands as the shell gave it. */
const trimmed = (value: unknown) => (typeof value === 'string' ? value.trim() : value);

const keysFor = (name: string, config: SettingSources['config']) =>
  [...new Set([flagOf(name), name])].filter((spelling) => config?.values[spelling] != null);

function findValue(name: string, { flags, env, config }: SettingSources): [origin: string, value: unknown] | undefined {
  if (flags[name] !== undefined) return [`--${flagOf(name)}`, flags[name]];
  const variable = trimmed(env[variableOf(name)]);
  if (variable) return [variableOf(name), variable];
  const [key] = keysFor(name, config);
  return key ? [`"${key}" in ${config?.path}`, trimmed(config?.values[key])] : undefined;
}

/** Why a number is refused for how it is written, as people write them in their own language or with a unit. */
function numberFault(value: unknown, schema: z.ZodMiniType): string | undefined {
  if (typeof value !== 'string') return undefined;
  const isTaken = (text: string) => text !== value && schema.safeParse(fromText(text, schema)).success;
  const decimal = value.replace(/(?<=^-?\d*),(?=\d+\D*$)/, '.');
  const ungrouped = /^-?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d+)?[a-z ]*$/i.test(value)
    ? value.replace(/[,'’\s](?=\d)/g, '')
    : value;
  const spellings = [decimal, ungrouped].filter(isTaken);
  if (spellings.length > 0)
    return `a number takes a decimal point, and no comma or mark between thousands. Write ${spellings.join(' or ')}`;
  const isText = inputOf(schema).type === 'number' && typeof fromText(value, schema) === 'string';
  return isText ? 'expected a number such as 12 or 0.4, with a decimal point and no unit' : undefined;
}

/** Takes each setting from its flag, else its variable, else the config file, else its default. */
export function resolveSettings<Schemas extends SettingSchemas>(
  schemas: Schemas,
  sources: SettingSources,
  otherProblems: string[] = [],
): Settings<Schemas> {
  const settings: Record<string, unknown> = {};
  const origins: Record<string, string> = {};
  const problems = [...otherProblems];
  for (const [name, schema] of Object.entries(schemas)) {
    const meta = z.globalRegistry.get(schema);
    const [origin, value] = findValue(name, meta?.flagOnly ? { flags: sources.flags, env: {} } : sources) ?? [];
    const [key, twin] = keysFor(name, sources.config);
    if (twin) problems.push(`"${key}" and "${twin}" in ${sources.config?.path} are one setting. Keep one of them.`);
    if (origin) origins[name] = origin;
    const parsed = schema.safeParse(fromText(value, schema), { error: english().localeError });
    if (parsed.success) settings[name] = parsed.data;
    else if (!origin) problems.push(`--${flagOf(name)} is required: ${meta?.description}`);
    else {
      const reason =
        (!meta?.secret && numberFault(value, schema)) || parsed.error.issues[0]?.message.replace(/^[A-Z][a-z ]+: /, '');
      problems.push(`${origin} is ${meta?.secret ? 'wrong' : JSON.stringify(value)}: ${reason}`);
    }
  }
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  return { ...settings, origins } as Settings<Schemas>;
}
