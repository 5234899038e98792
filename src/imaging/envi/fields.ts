// The `key = value` text of an ENVI header, however a camera, an editor or Windows wrote it.
import { decode } from 'whatwg-encoding';
import { corrupt, ImageError, truncated } from '../errors.ts';
import type { ImageFile } from '../image.ts';

const isNumber = (text: string) => /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text);
const shown = (text: string) => JSON.stringify(text.slice(0, 40));

function linesOf({ name, bytes }: ImageFile): string[] {
  const lines = decode(bytes, 'UTF-8')
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && (!line.startsWith(';') || line.endsWith('}')));
  if (lines.some((line) => /^ENVI\b/i.test(line))) return lines;
  const [first = ''] = lines;
  if (lines.length <= 1 && ('ENVI'.startsWith(first) || first.startsWith('\0'))) throw truncated(`${name} is empty`);
  throw new ImageError('unsupported', `${name} is no ENVI header: it begins with ${shown(first)}, not "ENVI".`);
}

export class Fields {
  readonly name: string;
  /** Every value of each key, without braces. */
  readonly #values = new Map<string, Set<string>>();

  constructor(file: ImageFile) {
    this.name = file.name;
    const lines = linesOf(file);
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
        if (++at === lines.length) throw truncated(`${this.name} ends within the braces of ${shown(key)}`);
        parts.push(lines[at] as string);
      }
      const written = parts.join('\n');
      const value = (inBraces ? written.slice(1, written.lastIndexOf('}')) : written.replace(/;.*/, '')).trim();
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
    throw truncated(`${this.name} does not give "${key}", which an ENVI header must`);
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

  numbers(key: string): number[] | undefined {
    const items = this.text(key)
      ?.replace(/;.*/g, '')
      .match(/[^\s,]+/g);
    return items?.map((item) => this.#toNumber(key, item));
  }
}
