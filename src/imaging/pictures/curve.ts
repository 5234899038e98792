// The papers' charts by region count: S with its peak, and under it Kurita's mean squared error.
import type { CurvePoint, Segmentation } from '../../segmentation/types.ts';

const chartWidth = 640;
const panelHeight = 280;
const plot = { left: 64, right: chartWidth - 28, top: 44, bottom: panelHeight - 44 };
const ink = { curve: '#2563eb', mark: '#db2777', grid: '#e2e8f0' };

const text = (x: number, y: number, words: string, anchor: string, style = '') =>
  `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" text-anchor="${anchor}" ${style}>${words}</text>`;

const line = (points: number[][], style: string) =>
  `<polyline points="${points.map((point) => point.map((at) => at.toFixed(1)).join()).join(' ')}" fill="none" ${style}/>`;

/** The first of 1, 2, 5, 10, 20 and so on that holds a value. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

function panel(
  title: string,
  curve: CurvePoint[],
  valueOf: (point: CurvePoint) => number,
  peak?: CurvePoint,
): string[] {
  const decades = Math.max(1, Math.ceil(Math.log10(curve.at(-1)?.regions || 1)));
  const highest = roundedUp(Math.max(peak?.S ?? 0, ...curve.map(valueOf)));
  const xOf = (regions: number) => plot.left + ((plot.right - plot.left) * Math.log10(Math.max(regions, 1))) / decades;
  const yOf = (value: number) => plot.bottom - ((plot.bottom - plot.top) * value) / highest;
  const parts = [
    text(plot.left, 24, title, 'start', 'font-weight="bold"'),
    text((plot.left + plot.right) / 2, plot.bottom + 36, 'regions', 'middle'),
  ];
  for (let decade = 0; decade <= decades; decade++) {
    const x = xOf(10 ** decade);
    parts.push(`<path d="M${x} ${plot.top}V${plot.bottom}" stroke="${ink.grid}"/>`);
    parts.push(text(x, plot.bottom + 18, `${10 ** decade}`, 'middle'));
  }
  for (let fifth = 0; fifth <= 5; fifth++) {
    const value = Number(((highest * fifth) / 5).toPrecision(2));
    parts.push(`<path d="M${plot.left} ${yOf(value)}H${plot.right}" stroke="${ink.grid}"/>`);
    parts.push(text(plot.left - 8, yOf(value) + 4, `${value}`, 'end'));
  }
  const points = curve.map((point) => [xOf(point.regions), yOf(valueOf(point))]);
  parts.push(line(points, `stroke="${ink.curve}" stroke-width="2" stroke-linejoin="round"`));
  if (peak) {
    const [x, y] = [xOf(peak.regions), yOf(peak.S)];
    parts.push(`<path d="M${x.toFixed(1)} ${y.toFixed(1)}V${plot.bottom}" stroke="${ink.mark}" stroke-dasharray="3"/>`);
    parts.push(`<circle cx="${x.toFixed(1)}" cy="${y.toFixed(1)}" r="4" fill="${ink.mark}"/>`);
    parts.push(text(plot.right, 24, `peak: S = ${peak.S.toFixed(3)} at ${peak.regions}`, 'end', `fill="${ink.mark}"`));
  }
  return parts;
}

export function curveChart({ curve, peakS, regionCount, S }: Segmentation): string {
  // No level of the tree need be as good as the published regions.
  const peak = curve.find((point) => point.S === peakS) ?? { regions: regionCount, S };
  const panels = [panel('Criterion S', curve, (point) => point.S, peak)];
  if (curve[0]?.meanSquaredError !== undefined) {
    panels.push(panel('Mean squared error', curve, (point) => point.meanSquaredError ?? 0));
  }
  const height = panelHeight * panels.length;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${chartWidth} ${height}" width="${chartWidth}" height="${height}" font-family="sans-serif" font-size="13" fill="#334155">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...panels.flatMap((parts, index) => [`<g transform="translate(0 ${index * panelHeight})">`, ...parts, '</g>']),
    '</svg>\n',
  ].join('\n');
}
