// The text of `--list`, line by line as it arrives.
import { decode } from 'whatwg-encoding';
import { UsageError } from '../../shared/contracts/errors.ts';
import { sourceOf } from '../../shared/storage/sources/open.ts';

const longestRow = 16_384;
const pieceLength = 65_536;

const lineEnd = /\r\n?|\n/;

/** `firstLine` is the number of the line on which `text` starts. */
function requireText(text: string, title: string, firstLine = 1): string {
  const at = text.search(/[\uFFFD\0]/);
  if (at < 0) return text;
  const before = text.slice(0, at).split(lineEnd);
  const excerpt = `${before.at(-1)?.slice(-40)}${text.slice(at, at + 41).split(lineEnd)[0]}`;
  const place = `${title}, line ${firstLine + before.length - 1},`;
  // UTF-16 without its byte order mark has a NUL in every other byte.
  const isStrayNul = text[at] === '\0' && text[at + 2] !== '\0';
  const [finding, advice] = isStrayNul
    ? ['holds a NUL character', 'Remove it, and give one row a line']
    : ['is not UTF-8 text', 'In a spreadsheet, save it as "CSV UTF-8"'];
  throw new UsageError(`${place} ${finding}, at ${JSON.stringify(excerpt)}. ${advice}.`);
}

/** A file is checked whole, so that none of it is taken if it is refused. */
async function* piecesOf(list: string, title: string): AsyncGenerator<string> {
  if (list === '-') {
    let [line, endsInReturn] = [1, false];
    for await (const arrived of process.stdin.setEncoding('utf8') as AsyncIterable<string>) {
      const piece = endsInReturn ? arrived.replace(/^\n/, '') : arrived;
      yield requireText(piece, title, line);
      line += piece.split(lineEnd).length - 1;
      endsInReturn = arrived.endsWith('\r');
    }
    return;
  }
  const source = await sourceOf(list);
  const bytes = await source.read({ address: list, version: await source.versionOf(list) });
  const text = requireText(decode(bytes, 'UTF-8'), title).replaceAll('\r\n', '\n');
  for (let start = 0; start < text.length; start += pieceLength) yield text.slice(start, start + pieceLength);
}

const isInQuotes = (line: string) => /(^|[,;\t|]) *"/.test(line) && line.split('"').length % 2 === 0;

/** A row's text, and the number of the line on which it starts. */
export interface Line {
  text: string;
  number: number;
}

/** The lines that each piece of text completes. A quoted cell may hold line ends. */
export async function* linesOf(list: string, title: string): AsyncGenerator<Line[]> {
  let unended: Line = { text: '', number: 1 };
  let number = 1;
  for await (const piece of piecesOf(list, title)) {
    const parts = piece.split(lineEnd);
    const last = parts.pop();
    const lines: Line[] = [];
    for (const part of parts) {
      unended.text += part;
      if (unended.text.length > longestRow) break;
      number++;
      if (isInQuotes(unended.text)) unended.text += '\n';
      else {
        lines.push(unended);
        unended = { text: '', number };
      }
    }
    unended.text += last;
    if (unended.text.length > longestRow) {
      const row = `a row of over ${longestRow} characters, from ${JSON.stringify(unended.text.slice(0, 60))}`;
      throw new UsageError(`${title}, line ${unended.number}, starts ${row}. Is a quote left open?`);
    }
    yield lines;
  }
  yield [unended];
}
