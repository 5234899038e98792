// Finds frames by the text that is typed into the field for tags.
import type { Row } from './watched-run.ts';

export const folded = (words: string) => words.trim().normalize().toLowerCase();
/** The page shows `lot=7` as `lot 7`, so the two are the same. */
const spaced = (words: string) =>
  words
    .trim()
    .normalize()
    .replace(/[\s=]+/g, ' ');

type Tag = [key: string, value: string];

/** Frames share few tags, so each is matched once. They go by `KEY=VALUE`. */
function tagsIn(rows: Row[]): Map<string, Tag> {
  const found = new Map<string, Tag>();
  for (const { frame } of rows) {
    for (const key in frame.tags) {
      const tag = `${key}=${frame.tags[key]}`;
      if (!found.has(tag)) found.set(tag, [key, frame.tags[key] as string]);
    }
  }
  return found;
}

const spellingsOf = ([key, value]: Tag) => [key, value, `${key} ${value}`].map(spaced);

/** The closest kind of match that any tag has decides, so that `lot=A` leaves out both lot a and lot AB. */
function tagsMatching(tags: Map<string, Tag>, term: string): Set<string> {
  const lowered = term.toLowerCase();
  const kinds = [
    (spelling: string) => spelling === term,
    (spelling: string) => spelling.toLowerCase() === lowered,
    (spelling: string) => spelling.toLowerCase().includes(lowered),
  ];
  for (const isMatch of kinds) {
    const found = [...tags].filter(([, tag]) => spellingsOf(tag).some(isMatch));
    if (found.length > 0) return new Set(found.map(([name]) => name));
  }
  return new Set();
}

/** Text that matches no one tag is cut before each key in it, since a value may hold spaces. */
function termsOf(tags: Map<string, Tag>, text: string): string[] {
  if (tagsMatching(tags, text).size > 0) return [text];
  const keys = [...new Set([...tags.values()].map(([key]) => `${spaced(key).toLowerCase()} `))];
  const words = text.split(' ');
  const terms: string[][] = [];
  for (const [place, word] of words.entries()) {
    const rest = `${words.slice(place).join(' ').toLowerCase()} `;
    if (place === 0 || keys.some((key) => rest.startsWith(key))) terms.push([]);
    terms.at(-1)?.push(word);
  }
  return terms.map((term) => term.join(' ').replace(/[,;]$/, ''));
}

export function withTags(rows: Row[], typed: string): Row[] {
  const tags = tagsIn(rows);
  const wanted = termsOf(tags, spaced(typed)).map((term) => tagsMatching(tags, term));
  const has = ({ frame }: Row, some: Set<string>) =>
    Object.entries(frame.tags).some(([key, value]) => some.has(`${key}=${value}`));
  return rows.filter((row) => wanted.every((some) => has(row, some)));
}
