const nanometresIn: [unit: RegExp, nanometres: number][] = [
  [/^(nm|nanomet)/i, 1],
  // Windows' own encoding of µ is not UTF-8.
  [/^([uµμ\uFFFD]m|micro)/i, 1e3],
  [/^(mm|millimet)/i, 1e6],
  [/^(m$|met)/i, 1e9],
  [/^(å|angstr)/i, 0.1],
];

/** Nothing for a unit that is no length, such as an index or a wavenumber. */
export function inNanometres(values: number[], unit = ''): number[] | undefined {
  // No camera sees below 100 nm, so with no unit such values are micrometres.
  const guessed = values.every((value) => value < 100) ? 1e3 : 1;
  const factor = /^(unknown)?$/i.test(unit) ? guessed : nanometresIn.find(([pattern]) => pattern.test(unit))?.[1];
  return factor === undefined ? undefined : values.map((value) => Number((value * factor).toPrecision(12)));
}
