// The cards beside a frame's picture.
import { MousePointer2, Pin } from 'lucide-preact';
import type { InspectedRegion } from '../../../grading/types.ts';
import type { Result } from '../../../shared/contracts/result.ts';
import { counted, grouped } from '../../../shared/service/words.ts';
import type { ShownResult } from '../../server/api.ts';
import { duration, none, score, short } from '../format.ts';
import { Bars } from '../parts/bars.tsx';
import { Chart } from '../parts/chart.tsx';
import type { Level } from './layers.ts';
import type { Part } from './part.ts';
import { Spectrum } from './spectrum.tsx';

export function Measures({ result, level }: { result: ShownResult; level?: Level }) {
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

export function RegionPanel({
  result,
  region,
  part,
  isChosen,
}: {
  result: ShownResult;
  region?: InspectedRegion;
  part?: Part;
  isChosen: boolean;
}) {
  return (
    <section class="card panel region" aria-label="Region">
      <header>
        <h2>{part?.title ?? 'Region'}</h2>
        {isChosen && <Pin aria-label="Chosen" />}
        {region?.class && <span class="tag">{region.class}</span>}
        {region?.salient && !region.defect && <span class="badge salient">salient</span>}
        {part && <span class="aside">{part.size}</span>}
      </header>
      {region ? (
        <>
          <Spectrum result={result} region={region} />
          <small>
            {region.defect ? `Region ${region.label}'s mean` : 'Mean'} by {result.wavelengths ? 'nm' : 'band'}
            {result.bands > 3 && ", the frame's in grey"} · contrast {short(region.contrast)}
          </small>
        </>
      ) : (
        <p class="hint">
          <MousePointer2 />
          <span>
            Point at a region for its area and spectrum. Click to keep it, or step with <kbd>,</kbd> <kbd>.</kbd>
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
  result: ShownResult;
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

export function Timings({ timingsMs }: Pick<Result, 'timingsMs'>) {
  const stages = Object.entries(timingsMs);
  const longest = Math.max(...Object.values(timingsMs));
  return (
    <section class="card panel" aria-label="Time by stage">
      <header>
        <h2>Time by stage</h2>
        <span class="aside">{duration(stages.reduce((sum, [, ms]) => sum + ms, 0) / 1000)}</span>
      </header>
      <Bars
        rows={stages.map(([name, ms]) => ({
          name,
          share: ms / longest,
          value: duration(ms / 1000),
          colour: 'var(--busy)',
        }))}
      />
    </section>
  );
}
