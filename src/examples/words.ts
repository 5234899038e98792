import { grouped } from '../shared/service/words.ts';

const namedAtMost = 8;

export const firstFew = (names: string[]) =>
  names.slice(0, namedAtMost).join(', ') +
  (names.length > namedAtMost ? ` and ${grouped(names.length - namedAtMost)} more` : '');

export const layoutAdvice =
  'Put the pictures in the subfolders sound, empty, faulty and other, and any marks in marks/CLASS.';
