// The cards beside a frame's picture.
import { MousePointer2 } from 'lucide-preact';
import type { Region } from '../../../segmentation/types.ts';
import type { Result } from '../../../shared/contracts/result.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import { duration, none, percent, score, short } from '../format.ts';
import { Chart } from '../parts/chart.tsx';
import type { Level } from './layers.ts';

export const areaOf = ({ area }: Region, { width, height }: Result) =>
  `${grouped(area)} px · ${percent(area, width * height)}`;

export function Measures({ result, level }: { result: Result; level?: Level }) {
  const isPublished = level === result;
  const measures = [
    ['S', level ? score(level.S) : none, 'Alike within regions, and unlike their neighbours: from 0 to 1.'],
    ['Peak S', score(result.peakS), 'The best S of any level. It judges the segmentation, never what is pictured.'],
    ['Regions', level ? grouped(level.regionCount) : none],
    ['Salient', isPublished ? grouped(result.salientCount) : none, `${grouped(result.salientArea)} px in all.`],
  ];
  return (
    <dl class="card measures">
      {measures.map(([name, value, meaning]) => (
        <div key={name} title={meaning}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Bars({ rows }: { rows: { name: string; share: number; value: string; colour: string }[] }) {
  return (
    <dl class="bars">
      {rows.map(({ name, share, value, colour }) => (
        <div
          key={name}
          style={{ '--tone': `var(--${colour})`, '--share': `${100 * Math.max(0, Math.min(1, share))}%` }}
        >
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function frameMean({ regions, bands }: Result): number[] {
  const area = regions.reduce((sum, region) => sum + region.area, 0);
  const sumOf = (band: number) => regions.reduce((sum, region) => sum + region.area * (region.mean[band] ?? 0), 0);
  return Array.from({ length: bands }, (_, band) => sumOf(band) / area);
}

function Spectrum({ result, region: { mean } }: { result: Result; region: Region }) {
  const { bands, wavelengths, sourceBands, fullScale } = result;
  const numberOf = (band: number) => sourceBands?.[band] ?? band + 1;
  if (bands <= 3) {
    const isColour = bands === 3 && !wavelengths && !sourceBands;
    const rows = mean.map((value, band) => ({
      name: wavelengths
        ? `${wavelengths[band]} nm`
        : isColour
          ? (['red', 'green', 'blue'][band] as string)
          : `band ${numberOf(band)}`,
      colour: isColour ? (['bad', 'good', 'busy'][band] as string) : 'chosen',
      share: value / fullScale,
      value: short(value),
    }));
    return <Bars rows={rows} />;
  }
  // A header may list its wavelengths in any order.
  const points = mean.map((_, band) => ({ band, x: wavelengths?.[band] ?? numberOf(band) })).sort((a, b) => a.x - b.x);
  const inOrder = (values: number[]) => points.map(({ band }) => values[band] ?? null);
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

export function RegionPanel({ result, region }: { result: Result; region?: Region }) {
  return (
    <section class="card panel region" aria-label="Region">
      <header>
        <h2>{region ? `Region ${region.label}` : 'Region'}</h2>
        {region?.salient && <span class="badge salient">salient</span>}
        {region && <span class="aside">{areaOf(region, result)}</span>}
      </header>
      {region ? (
        <>
          <Spectrum result={result} region={region} />
          <small>
            Mean by {result.wavelengths ? 'nm' : 'band'}
            {result.bands > 3 && ", the frame's in grey"} · contrast {short(region.contrast)}
          </small>
        </>
      ) : (
        <p class="hint">
          <MousePointer2 />
          <span>
            Point at a region for its area and spectrum, or step with <kbd>,</kbd> <kbd>.</kbd>
          </span>
        </p>
      )}
    </section>
  );
}

export function CurvePanel({
  result,
  regions,
  onPick,
}: {
  result: Result;
  regions: number;
  onPick: (regions: number) => void;
}) {
  const curve = result.curve.filter((point) => point.regions > 0);
  return (
    <section class="card panel curve">
      <header>
        <h2>Curve of S</h2>
        <span class="aside dim">estimated, by count of regions</span>
      </header>
      <Chart
        label="The curve of S"
        x={curve.map((point) => point.regions)}
        xScale="log"
        formatX={(count) => counted(count, 'region')}
        series={[{ label: 'S', colour: 'violet', values: curve.map(({ S }) => S), isFilled: true }]}
        formatY={short}
        leastTop={0.1}
        marker={regions}
        onPick={onPick}
      />
    </section>
  );
}

export function Timings({ timingsMs }: Result) {
  const stages = Object.entries(timingsMs);
  const longest = Math.max(...Object.values(timingsMs));
  return (
    <section class="card panel" aria-label="Time by stage">
      <header>
        <h2>Time by stage</h2>
        <span class="aside">{duration(stages.reduce((sum, [, ms]) => sum + ms, 0) / 1000)}</span>
      </header>
      <Bars
        rows={stages.map(([name, ms]) => ({ name, share: ms / longest, value: duration(ms / 1000), colour: 'busy' }))}
      />
    </section>
  );
}
