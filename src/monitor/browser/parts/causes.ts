const titles: Record<string, string> = {
  truncated: 'The file is cut short',
  corrupt: 'The file is damaged',
  unsupported: 'Not a picture that segline reads',
  'too-large': 'The picture is too large',
  mismatch: 'It does not fit the settings',
  'no-valid-pixels': 'No pixel holds a reading',
  invalid: 'The method cannot take it',
  unsegmentable: 'The method cannot take it',
  gone: 'The file is gone',
  unreadable: 'The file may not be read',
  crashed: 'Its process crashed',
  'timed-out': 'It took too long',
  abandoned: 'Its workers kept dying',
  expired: 'It missed its deadline',
  superseded: 'The file changed before it was read',
};

/** A failure's code in words. */
export const causeTitle = (code: string) => titles[code] ?? 'It has no result';
