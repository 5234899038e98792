// Reads `--list`: one input a row, with any further columns as its tags.
import { existsSync, realpathSync } from 'node:fs';
import { messageOf, UsageError } from '../../shared/contracts/errors.ts';
import type { Tags } from '../../shared/contracts/frame.ts';
import { childOf, isS3, parentOf, pathWithin, toAddress } from '../../shared/storage/address.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';
import { cellsOf, type Layout, layoutOfHeader, layoutOfRow, looksLikePath, readingsOf } from './list-layout.ts';
import { type Line, linesOf } from './list-lines.ts';

/** A file or folder that the user names. `name` is its path as the frame's key should show it. */
export interface NamedInput {
  address: string;
  name: string;
  tags: Tags;
}

const mostLinesAboveRows = 100;
const totalRow = /^((grand |sub-?)?totals?|totale|sum|summe|gesamt\w*|ergebnis|somme|suma)\b/i;

/** It has an extension, or folders and no space. */
const mayBePath = (cell: string) => looksLikePath(cell) || /\.[a-z]\w{0,4}$|^\S+[/\\]\S*$/i.test(cell);

const exists = async (address: string) => (await (await sourceOf(address)).kindOf(address)) !== 'missing';

class ListReader {
  readonly #title: string;
  /** Where a relative path may start: the list's own folder, or the working folder. The first that is found decides. */
  #bases: string[];
  #layout?: Layout;
  readonly #above: string[] = [];
  #pathlessRows = 0;
  #hasRows = false;
  /** Some row is a folder's bare name, so a word that names nothing may be a folder that is missing. */
  #hasBareNames = false;
  /** What stands in place of a path in rows such as a spreadsheet's total. */
  readonly remarks: string[] = [];

  constructor(title: string, bases: string[]) {
    this.#title = title;
    this.#bases = bases;
  }

  /** Titles and the like above the rows, less the header; comments; and rows whose path is empty. */
  get linesPassedOver(): number {
    return this.#above.length - (this.#layout?.names.length ? 1 : 0) + this.#pathlessRows;
  }

  async read({ text, number }: Line): Promise<NamedInput | undefined> {
    const line = text.replace(/^\uFEFF/, '');
    if (/^[\s,;|"]*$|^"?sep=."?\s*$/i.test(line)) return undefined;
    if (await this.#isComment(line)) {
      this.#pathlessRows++;
      return undefined;
    }
    if (!this.#layout && !(await this.#findLayout(line))) return undefined;
    const { separator, pathColumn, names } = this.#layout as Layout;
    const cells = this.#cellsOf(line, number, separator);
    const path = cells[pathColumn];
    if (!path) this.#pathlessRows++;
    // Lists that were joined repeat their header.
    if (!path || path === names[pathColumn]) return undefined;
    if (!mayBePath(path)) {
      if (await this.#isRemark(path)) {
        this.remarks.push(path);
        return undefined;
      }
      this.#hasBareNames = true;
    }
    this.#hasRows = true;
    const tags = cells.flatMap((cell, column) =>
      cell && column !== pathColumn ? [[this.#tagName(column), cell]] : [],
    );

    if (this.#bases.length > 1) await this.#chooseBase(path);
    const base = this.#bases[0] as string;
    const address = addressFrom(base, path);
    return {
      address,
      name: pathWithin(base, address) ?? address.replace(/^(s3:)?\/+/, ''),
      tags: Object.fromEntries(tags),
    };
  }

  requireRows(): void {
    if (this.#hasRows) return;
    const [first] = this.#above;
    if (first === undefined)
      throw new UsageError(`${this.#title} is empty, or holds only comments. Give one path a line.`);
    const start = `${this.#title} starts with ${JSON.stringify(first.slice(0, 80))}`;
    const advice = this.#layout ? 'Add a row for each input below its header.' : 'Head that column "path".';
    throw new UsageError(`${start}, and holds no path of an image. ${advice}`);
  }

  #cellsOf(line: string, number: number, separator?: string): string[] {
    try {
      return cellsOf(line, separator);
    } catch (error) {
      // The parser saw this row alone, so its own line number is wrong.
      const cause = messageOf(error).replace(/ at line \d+/, '');
      throw new UsageError(`${this.#title}, line ${number}, in the row ${JSON.stringify(line.slice(0, 80))}: ${cause}`);
    }
  }

  /** A line that starts with `# ` is a row all the same where it names an input, as a crate's `# 1` in a first column does. */
  async #isComment(line: string): Promise<boolean> {
    if (!/^\s*# /.test(line)) return false;
    const layout = this.#layout ?? (await layoutOfRow(line, undefined, this.#isFound));
    // Such a cell may also head a column, as in "# of crate".
    if (!layout) return !(layoutOfHeader(line)?.separator && !line.includes(', '));
    const path = readingsOf(line).find(({ separator }) => separator === layout.separator)?.cells[layout.pathColumn];
    return !(path && ((layout.pathColumn > 0 && this.#layout && looksLikePath(path)) || (await this.#isFound(path))));
  }

  /** Among files, any other text that names nothing. Among folders, only a total and a line such as a Markdown fence. */
  async #isRemark(cell: string): Promise<boolean> {
    const isAmongFiles = this.#hasRows && !this.#hasBareNames;
    return (isAmongFiles || totalRow.test(cell) || !/[\p{L}\p{N}]/u.test(cell)) && !(await this.#isFound(cell));
  }

  #isFound = async (path: string) => (await this.#basesHolding(path)).length > 0;

  #tagName(column: number): string {
    const { names } = this.#layout as Layout;
    const name = names[column] || 'column';
    return names.indexOf(name) === column ? name : `${name}${column + 1}`;
  }

  /** Says whether this line is a row. */
  async #findLayout(line: string): Promise<boolean> {
    const header = layoutOfHeader(line);
    const row = await layoutOfRow(line, this.#above.at(-1), this.#isFound);
    // A folder can be named `images` too. Alone on its line it is a row, and beside other headings it is none.
    const isRow = row && (!header || row.pathColumn !== header.pathColumn || !header.separator);
    this.#layout = isRow ? row : header;
    if (!isRow && this.#above.push(line) > mostLinesAboveRows) this.requireRows();
    return Boolean(isRow);
  }

  async #basesHolding(path: string): Promise<string[]> {
    const found = await Promise.all(this.#bases.map((base) => exists(addressFrom(base, path))));
    return this.#bases.filter((_, index) => found[index]);
  }

  async #chooseBase(path: string): Promise<void> {
    if (new Set(this.#bases.map((base) => addressFrom(base, path))).size === 1) return;
    const bases = await this.#basesHolding(path);
    const found = bases.map((base) => addressFrom(base, path));
    if (new Set(found.map((address) => (isS3(address) ? address : realpathSync(address)))).size > 1) {
      const advice = "Run the command in the list's folder, or give absolute paths.";
      throw new UsageError(`${path} in ${this.#title} could be ${found.join(' or ')}. ${advice}`);
    }
    if (bases.length > 0) this.#bases = bases.slice(0, 1);
  }
}

function addressFrom(base: string, path: string): string {
  if (isS3(base) && !/^(\/|s3:)/i.test(path)) return childOf(base, path);
  const address = toAddress(path, base);
  if (isS3(address)) return address;
  // The list may have been written on Windows, or on a Mac, which stores an accent apart from its letter.
  const slashed = path.replaceAll('\\', '/');
  const spellings = new Set([path, slashed, slashed.normalize('NFC'), slashed.normalize('NFD')]);
  if (spellings.size === 1) return address;
  return [...spellings].map((spelling) => toAddress(spelling, base)).find(existsSync) ?? toAddress(slashed, base);
}

/** In batches, as the rows arrive. `list` is an address, or `-` for standard input. */
export async function* readList(
  list: string,
  workingFolder: string,
  onPassedOver?: (kind: string) => void,
): AsyncGenerator<NamedInput[]> {
  const title = list === '-' ? 'Standard input' : list;
  const reader = new ListReader(title, [...new Set([list === '-' ? workingFolder : parentOf(list), workingFolder])]);
  for await (const lines of linesOf(list, title)) {
    const rows: (NamedInput | undefined)[] = [];
    for (const line of lines) rows.push(await reader.read(line));
    yield rows.filter((row) => row !== undefined);
  }
  reader.requireRows();
  for (let line = 0; line < reader.linesPassedOver; line++) onPassedOver?.('lines of the list without a path');
  const examples = [...new Set(reader.remarks)].slice(0, 3).map((remark) => JSON.stringify(remark.slice(0, 40)));
  for (const _ of reader.remarks)
    onPassedOver?.(`lines of the list that name no input, such as ${examples.join(', ')}`);
}
