import { expect, test } from 'vitest';
import { zeroAtFirstScrape } from '../../src/shared/first-scrapes.ts';

const old = 'segline_frames_total{line="a"} 7\nsegline_backlog_frames{line="b"} 3\n';
const added = (count) => `segline_frames_total{line="b"} ${count}\nsegline_regions_sum{line="b"} ${count}\n`;

test('a series that is new since the last scrape shows zero once, and no gauge does', () => {
  const scrape = zeroAtFirstScrape(() => 3600);
  expect([old, old + added(2), old + added(5)].map(scrape)).toEqual([old, old + added(0), old + added(5)]);
});

test('what a new process counted before Prometheus found it is news too', () => {
  const scrape = zeroAtFirstScrape(() => 10);
  expect([added(2), added(2)].map(scrape)).toEqual([added(0), added(2)]);
});
