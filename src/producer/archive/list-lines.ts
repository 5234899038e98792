// The text of `--list`, line by line as it arrives.
import { decode } from 'whatwg-encoding';
import { UsageError } from '../../shared/contracts/errors.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';

const longestRow = 16_384;
const pieceLength = 65_536;

function requireText(text: string, title: string): string {
  const at = text.indexOf('\uFFFD');
  if (at < 0 && !text.includes('\0')) return text;
  const line = /.*\uFFFD.*/.exec(text.slice(Math.max(0, at - 40), at + 41))?.[0];
  const where = text.includes('\0') ? '' : `, at ${JSON.stringify(line)}`;
  throw new UsageError(`${title} is not UTF-8 text${where}. In a spreadsheet, save it as "CSV UTF-8".`);
}

/** A file is checked whole, so that none of it is taken if it is refused. */
async function* piecesOf(list: string, title: string): AsyncGenerator<string> {
  if (list === '-') {
    for await (const piece of process.stdin.setEncoding('utf8')) yield requireText(piece, title);
    return;
  }
  const source = await sourceOf(list);
  const bytes = await source.read({ address: list, version: await source.versionOf(list) });
  const text = requireText(decode(bytes, 'UTF-8'), title);
  for (let start = 0; start < text.length; start += pieceLength) yield text.slice(start, start + pieceLength);
}

const isInQuotes = (line: string) => /(^|[,;\t|]) *"/.test(line) && line.split('"').length % 2 === 0;

/** The lines that each piece of text completes. A quoted cell may hold line ends. */
export async function* linesOf(list: string, title: string): AsyncGenerator<string[]> {
  let unended = '';
  for await (const piece of piecesOf(list, title)) {
    const parts = (unended + piece).split(/\r\n?|\n/);
    const last = parts.pop();
    const lines: string[] = [];
    unended = '';
    for (const part of parts) {
      unended += part;
      if (unended.length > longestRow) break;
      if (isInQuotes(unended)) unended += '\n';
      else {
        lines.push(unended);
        unended = '';
      }
    }
    unended += last;
    if (unended.length > longestRow) {
      const start = JSON.stringify(unended.slice(0, 60));
      throw new UsageError(`${title} has a row of over ${longestRow} characters, from ${start}. Is a quote left open?`);
    }
    yield lines;
  }
  yield [unended];
}
