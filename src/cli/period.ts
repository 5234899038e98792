// The settings that choose which of a run's frames a report covers.
import * as z from 'zod/mini';
import type { Period } from '../runs/record/record-scan.ts';
import { UsageError } from '../shared/contracts/errors.ts';
import type { Settings } from '../shared/settings/resolve-settings.ts';
import { duration, noCapitalM, setting, toggle } from '../shared/settings/settings.ts';

// A bare 30 would be seconds, and take the frames of someone who meant days.
export const age = () => duration(z.regex(/^0$|[a-z]$/i, 'expected a time with its unit, such as 12h or 30d'));

const dateForm = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?)?$/i;

/** In milliseconds since 1970. A date with no offset is by this machine's clock. */
function parseTime(written: string): number {
  const secondsAgo = age().safeParse(written).data;
  if (secondsAgo !== undefined) return Math.max(0, Date.now() - 1000 * secondsAgo);
  const [, day = '', clock = '00:00', offset = ''] = dateForm.exec(written) ?? [];
  // `Date` would take 30 February for 2 March.
  return z.iso.date().safeParse(day).success ? Date.parse(`${day}T${clock}${offset.toUpperCase()}`) : Number.NaN;
}

function time(description: string) {
  const form = 'expected a time ago such as 1h or 7d, or a date such as 2027-01-31 or 2027-01-31T06:00';
  const schema = z.pipe(z.pipe(z.coerce.string().check(noCapitalM), z.transform(parseTime)), z.number(form));
  return setting(description, z.optional(schema), { placeholder: 'time' });
}

export const periodSettings = {
  since: time('only frames that were received from then on: 8h ago, or 2027-01-31T06:00'),
  until: time('only frames that were received before then'),
  allVersions: toggle("also the older versions of an archive's inputs"),
};

export function scopeOf({ since, until, allVersions }: Settings<typeof periodSettings>) {
  if (since !== undefined && until !== undefined && since >= until) {
    const [from, to] = [since, until].map((each) => new Date(each).toISOString());
    throw new UsageError(`--since is ${from} and --until is ${to}. Give --since the earlier time.`);
  }
  return { since, until, allVersions };
}

export const isPart = ({ since, until }: Period) => since !== undefined || until !== undefined;
