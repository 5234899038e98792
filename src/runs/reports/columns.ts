// The parts that tables are made of. docs/archives.md describes the columns.
import type { Frame } from '../../shared/contracts/frame.ts';
import type { Survey } from './survey.ts';

export type Cell = string | number | boolean | undefined;

export interface Table {
  columns: string[];
  /** In batches. */
  rows: Iterable<Cell[][]> | AsyncIterable<Cell[][]>;
  /** What to tell the user beside the table. It is whole once the rows have been read. */
  notes: string[];
}

/** A column's name, and how to get its cell. */
export type Column<Row> = [name: string, cellOf: (row: Row) => Cell];

/** How many frames' files are read at once. */
export const readsAhead = 16;

export const namesOf = <Row>(columns: Column<Row>[]) => columns.map(([name]) => name);
export const cellsOf = <Row>(columns: Column<Row>[], row: Row) => columns.map(([, cellOf]) => cellOf(row));

/** Such as `meanWidth`. */
export const prefixed = (prefix: string, name: string) => prefix + name.replace(/^./, (letter) => letter.toUpperCase());

export const columnsIf = <Row>(isWanted: boolean | undefined, columns: Column<Row>[]) => (isWanted ? columns : []);

/** A column for each of these fields of a part of the row. */
export const fieldColumns = <Row, Name extends string>(
  names: readonly Name[],
  partOf: (row: Row) => Partial<Record<Name, Cell>> | undefined,
) => names.map((name): Column<Row> => [name, (row) => partOf(row)?.[name]]);

/** A column for each name that users gave, such as `tag_lot`. `absent` stands where the part lacks the name. */
export const namedColumns = <Row>(
  prefix: string,
  names: Iterable<string>,
  partOf: (row: Row) => Record<string, Cell> | undefined,
  absent?: Cell,
) =>
  Array.from(names, (name): Column<Row> => {
    function cellOf(row: Row): Cell {
      const part = partOf(row);
      return part && (Object.hasOwn(part, name) ? part[name] : absent);
    }
    return [`${prefix}_${name}`, cellOf];
  });

/** The columns that say which frame a row is about. */
export const identityColumns = <Row extends { frame: Frame }>({ tags }: Survey): Column<Row>[] => [
  ...fieldColumns(['id', 'input', 'name'], ({ frame }: Row) => frame),
  ...namedColumns('tag', tags, ({ frame }: Row) => frame.tags),
];
