import type { Region } from '../../../segmentation/types.ts';
import type { ShownResult } from '../../server/api.ts';
import { short } from '../format.ts';
import { Bars } from '../parts/bars.tsx';
import { Chart } from '../parts/chart.tsx';

function frameMean({ regions, bands }: ShownResult): number[] {
  const area = regions.reduce((sum, region) => sum + region.area, 0);
  const sumOf = (band: number) => regions.reduce((sum, region) => sum + region.area * (region.mean[band] ?? 0), 0);
  return Array.from({ length: bands }, (_, band) => sumOf(band) / area);
}

/** The bands in order along the axis. A point with no band parts two between which the input has others. */
function pointsOf({ bands, wavelengths, sourceBands }: ShownResult): { x: number; band?: number }[] {
  const measured = Array.from({ length: bands }, (_, band) => {
    const number = sourceBands?.[band] ?? band + 1;
    return { band, number, x: wavelengths?.[band] ?? number };
  });
  // A header may list its wavelengths in any order, so a gap lies beside each band whose neighbour was left out.
  const numbers = new Set(measured.map(({ number }) => number));
  measured.sort((a, b) => a.x - b.x);
  return measured.flatMap((point, at) => {
    const before = measured[at - 1];
    const hasGap =
      before && Math.abs(point.number - before.number) > 1 && !numbers.has(Math.min(point.number, before.number) + 1);
    return hasGap ? [{ x: (before.x + point.x) / 2 }, point] : [point];
  });
}

export function Spectrum({ result, region: { mean } }: { result: ShownResult; region: Region }) {
  const { bands, wavelengths, sourceBands, fullScale, offset = 0 } = result;
  if (bands <= 3) {
    const isColour = bands === 3 && !wavelengths && !sourceBands;
    const nameOf = (band: number) =>
      wavelengths ? `${wavelengths[band]} nm` : `band ${sourceBands?.[band] ?? band + 1}`;
    const rows = mean.map((value, band) => ({
      name: isColour ? (['red', 'green', 'blue'][band] as string) : nameOf(band),
      colour: `var(--${isColour ? ['bad', 'good', 'busy'][band] : 'chosen'})`,
      share: (value - offset) / fullScale,
      value: short(value),
    }));
    return <Bars rows={rows} />;
  }
  const points = pointsOf(result);
  const inOrder = (values: number[]) => points.map(({ band = -1 }) => values[band] ?? null);
  return (
    <Chart
      label="The region's spectrum"
      x={points.map(({ x }) => x)}
      xScale="linear"
      formatX={(x) => (wavelengths ? `${x} nm` : `band ${x}`)}
      series={[
        { label: 'frame', colour: 'dim', values: inOrder(frameMean(result)) },
        { label: 'region', colour: 'chosen', values: inOrder(mean), isFilled: true },
      ]}
      formatY={short}
      leastTop={fullScale / 2}
    />
  );
}
