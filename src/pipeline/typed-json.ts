// Reads a JSON file that a person typed, such as a config or a list of grades.
import { type JSONVisitor, printParseErrorCode, visit } from 'jsonc-parser';
import { decode } from 'whatwg-encoding';

const causes: Record<string, string> = {
  InvalidCommentToken: 'JSON has no comments',
  PropertyNameExpected: 'expected a name in double quotes, and no comma after the last entry',
  ValueExpected: 'expected a value, and no comma after the last one',
  InvalidSymbol: 'expected text in straight double quotes, a number with a decimal point, true, false or null',
  InvalidEscapeCharacter: 'a backslash in text is written twice, or as /',
  CommaExpected: 'expected a comma before this',
};

/** Its errors give the file, the line and the cause, and never quote a value, which may be a password. */
export function parseTypedJson(name: string, bytes: Uint8Array): unknown {
  const text = decode(bytes, 'UTF-8');
  const refuse = (line: number, cause: string) => {
    throw new SyntaxError(`${name}, line ${line + 1}: ${cause}.`);
  };
  const keysByDepth: Set<string>[] = [];
  const visitor: JSONVisitor = {
    onObjectBegin: () => void keysByDepth.push(new Set()),
    onObjectEnd: () => void keysByDepth.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (keysByDepth.at(-1)?.has(key)) refuse(line, `"${key}" is given twice`);
      keysByDepth.at(-1)?.add(key);
    },
    onError(code, _offset, _length, line) {
      const kind = printParseErrorCode(code);
      refuse(line, causes[kind] ?? `this is not JSON (${kind.replace(/\B[A-Z]/g, ' $&').toLowerCase()})`);
    },
  };
  if (text.trim() === '') throw new SyntaxError(`${name} is empty.`);
  visit(text, visitor, { disallowComments: true });
  return JSON.parse(text);
}
