// Numbers and names as people read them.

// `toLocaleString` takes longer to start than all else that a small run prints.
export const grouped = (count: number) => String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

export function timeSpan(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

export const rate = (perSecond: number) =>
  `${perSecond >= 100 ? grouped(perSecond) : Number(perSecond.toPrecision(2))} frames/s`;

/** Keeps a file's name from moving the cursor or starting a line of its own. */
export const printable = (text: string) => text.replace(/\p{Cc}/gu, '\uFFFD');

/** One word for a POSIX shell. */
export const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** In the largest unit only. */
export function roughly(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const percent = (share = 0) => `${(100 * share).toFixed(1)}%`;
