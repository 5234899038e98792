// The `key = value` text of an ENVI header, however a camera, an editor or Windows wrote it.
import { decode } from 'whatwg-encoding';
import { corrupt, ImageError, truncated } from '../errors.ts';

const isNumber = (text: string) => /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text);
const shown = (text: string) => JSON.stringify(text.slice(0, 40));

export type Entry = [key: string, value: string];

export const linesOf = (bytes: Uint8Array) =>
  decode(bytes, 'UTF-8')
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && (!line.startsWith(';') || line.endsWith('}')));

function requireEnvi(name: string, lines: string[]): void {
  if (lines.some((line) => /^ENVI\b/i.test(line))) return;
  const [first = ''] = lines;
  if (lines.length <= 1 && ('ENVI'.startsWith(first) || first.startsWith('\0'))) throw truncated(`${name} is empty`);
  const finding = `${name} is no ENVI header: it begins with ${shown(first)}, not "ENVI"`;
  throw new ImageError('unsupported', `${finding}. Nor does it give NROWS and NCOLS, as one of ESRI's does.`);
}

/** Each key in lower case, with its value out of its braces. */
export function* enviEntries(name: string, lines: string[]): Generator<Entry> {
  requireEnvi(name, lines);
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const equals = line.indexOf('=');
    if (equals < 0) continue;
    const key = line
      .slice(0, equals)
      .toLowerCase()
      .replace(/[\s_]+/g, ' ')
      .trim();
    const parts = [line.slice(equals + 1).trim()];
    if (parts[0] === '' && lines[at + 1]?.startsWith('{')) parts[0] = lines[++at] as string;
    const inBraces = parts[0]?.startsWith('{');
    while (inBraces && !parts.at(-1)?.includes('}')) {
      if (++at === lines.length) throw truncated(`${name} ends within the braces of ${shown(key)}`);
      parts.push(lines[at] as string);
    }
    const written = parts.join('\n');
    yield [key, (inBraces ? written.slice(1, written.lastIndexOf('}')) : written.replace(/;.*/, '')).trim()];
  }
}

export class Fields {
  readonly name: string;
  /** Every value of each key. */
  readonly #values = new Map<string, Set<string>>();

  constructor(name: string, entries: Iterable<Entry>) {
    this.name = name;
    for (const [key, value] of entries) {
      if (value) this.#values.set(key, (this.#values.get(key) ?? new Set<string>()).add(value));
    }
  }

  /** An empty value counts as none. */
  text(key: string): string | undefined {
    const [value, other] = this.#values.get(key) ?? [];
    if (value && other) throw corrupt(this.name, `it gives "${key}" as both ${shown(value)} and ${shown(other)}`);
    return value;
  }

  required(key: string): string {
    return this.text(key) ?? this.#missing(key);
  }

  #missing(key: string): never {
    throw truncated(`${this.name} does not give "${key}", which a header must`);
  }

  #toNumber(key: string, text: string): number {
    if (!isNumber(text))
      throw corrupt(this.name, `"${key}" holds ${shown(text)}, where a number such as 2 or 0.5 belongs`);
    return Number(text);
  }

  number(key: string): number | undefined {
    const value = this.text(key);
    return value === undefined ? undefined : this.#toNumber(key, value);
  }

  /** Required, unless there is a `fallback`. */
  whole(key: string, fallback?: number): number {
    const value = this.number(key) ?? fallback ?? this.#missing(key);
    if (!Number.isInteger(value) || value < 0)
      throw corrupt(this.name, `"${key}" is ${value}, not a whole number from 0`);
    return value;
  }

  list(key: string): string[] | undefined {
    return (
      this.text(key)
        ?.replace(/;.*/g, '')
        .match(/[^\s,]+/g) ?? undefined
    );
  }
}
