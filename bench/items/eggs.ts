// A real belt of 38 eggs that touch in clumps, under a camera that shakes.
import { teach } from 'segline';
import { paint } from '../../test/support/scenes.ts';
import { picturesIn } from '../quality/touching.ts';
import { printTable } from '../support/report.ts';
import { inspectAll, itemsIn } from './follow.ts';

const turned = ({ width, height, bands, data }) =>
  paint(height, width, bands, (x, y, band) => data[((height - 1 - x) * width + y) * bands + band], Uint8Array);

const [sound, empty, clip] = await Promise.all(
  ['teach/sound', 'teach/empty', 'frames'].map((folder) => picturesIn(`conveyor/eggs/${folder}`)),
);
const rows = [];
for (const [way, change] of Object.entries({ 'As shot': (image) => image, 'Turned a quarter': turned })) {
  const model = await teach({ sound: sound.map(change), empty: empty.map(change) });
  const all = await inspectAll(clip.map(change), model);
  const orders = {
    '10 a second': all,
    '5 a second': all.filter((_, at) => at % 2 === 0),
    Reversed: all.toReversed(),
    '4 in every 20 lost': all.map((frame, at) => (at % 20 < 16 ? frame : undefined)),
  };
  for (const [order, frames] of Object.entries(orders)) {
    const items = await itemsIn(frames, model);
    const rejected = items.filter(({ verdict }) => verdict === 'reject');
    const unseen = rejected.filter(({ seenWhole }) => !seenWhole).length;
    rows.push({
      Clip: way,
      Frames: order,
      Items: items.length,
      'Never seen whole': unseen,
      'Other rejects': rejected.length - unseen,
    });
  }
}
printTable('38 eggs', rows);
