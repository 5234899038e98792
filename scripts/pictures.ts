// Draws the docs' pictures, all from simulated frames: `npm run pictures`.
import { writeFileSync } from 'node:fs';
import { buildHierarchy, segment } from 'segline';
import sharp from 'sharp';
import { curveChart } from '../src/imaging/pictures/curve.ts';
import { displayPicture } from '../src/imaging/pictures/display.ts';
import { previewPicture } from '../src/imaging/pictures/preview.ts';
import { edgeImage, randomColours } from '../src/imaging/pictures/regions.ts';
import { simulateFrame } from '../src/simulator/frame.ts';
import { rangeScene } from '../test/support/scenes.ts';

const captionHeight = 30;
const gap = 4;

function caption(text, width) {
  const style = 'font-family="sans-serif" font-size="15" text-anchor="middle"';
  return Buffer.from(
    `<svg width="${width}" height="${captionHeight}"><text x="${width / 2}" y="20" ${style}>${text}</text></svg>`,
  );
}

/** Saves pictures of one size in a row, each with its caption beneath. */
async function saveRow(name, panels) {
  const { width, height } = panels[0].picture;
  const layers = panels.flatMap(({ picture, text }, index) => {
    const left = index * (width + gap);
    return [
      { input: picture.rgb, raw: { width, height, channels: 3 }, left, top: 0 },
      { input: caption(text, width), left, top: height },
    ];
  });
  const size = { width: panels.length * (width + gap) - gap, height: height + captionHeight };
  const row = sharp({ create: { ...size, channels: 3, background: 'white' } }).composite(layers);
  const encoded = name.endsWith('.png') ? row.png({ palette: true }) : row.jpeg({ quality: 85, mozjpeg: true });
  await encoded.toFile(`docs/images/${name}`);
}

/** One frame's previews for several values of one setting. */
async function compare(name, frame, setting, values) {
  const { image } = simulateFrame({ width: 320, height: 320, ...frame });
  const flag = `--${setting.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
  const panels = [];
  for (const value of values) {
    const result = await segment(image, { [setting]: value });
    const text = `${flag} ${value}: ${result.regionCount} regions, ${result.salientCount} salient`;
    panels.push({ picture: await previewPicture(image, result), text });
  }
  await saveRow(name, panels);
}

await compare('methods.png', { seed: 3, defects: ['hole', 'scar', 'rot'] }, 'method', [
  'inspection',
  'perceptual',
  'ward',
]);
await compare('detail.jpg', { seed: 5, defects: ['greening', 'hole'] }, 'detail', [1, 4, 8]);
await compare('min-area.jpg', { seed: 8, defects: ['hole', 'scar', 'rot'] }, 'minArea', [12, 100, 600]);
const faint = { seed: 4, defects: ['hole'], patch: { area: 0.003, darker: 0.1 } };
await compare('sensitivity.jpg', faint, 'sensitivity', [0, 1, 3]);

const oranges = simulateFrame({ width: 320, height: 320, seed: 2, fruit: 4, defects: ['rot', 'greening'] }).image;
const tree = await buildHierarchy(oranges, { method: 'perceptual' });
const [start, peak] = [await tree.cut({ regions: tree.startCount }), await tree.cut()];
await saveRow('perceptual.jpg', [
  { picture: await previewPicture(oranges, start), text: `the start: ${start.regionCount} regions` },
  { picture: await previewPicture(oranges, peak), text: `the peak of S: ${peak.regionCount} regions` },
  { picture: displayPicture(edgeImage(peak)), text: 'its edge image' },
]);
writeFileSync('docs/images/curve.svg', curveChart(peak));

const heights = rangeScene(320, 0.3);
const wardColours = async (options) =>
  displayPicture(randomColours(await segment(heights, { method: 'ward', ...options })));
await saveRow('range.jpg', [
  { picture: displayPicture(heights), text: 'a pyramid, a tilted slab and a dome' },
  { picture: await wardColours({ regions: 20 }), text: '20 regions by heights' },
  { picture: await wardColours({ features: 'normals', pixelPitch: 1 }), text: 'by normals' },
]);
