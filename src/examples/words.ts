import { grouped } from '../shared/service/words.ts';

const namedAtMost = 8;

export const firstFew = (names: string[]) =>
  names.slice(0, namedAtMost).join(', ') +
  (names.length > namedAtMost ? ` and ${grouped(names.length - namedAtMost)} more` : '');

/** What follows a model's name in that of its contact sheet. */
export const sheetSuffix = '.objects.jpg';

export const layoutAdvice =
  'Put the pictures in the subfolders sound, empty, faulty and other, and any marks in marks/CLASS.';
